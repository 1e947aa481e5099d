data {
  int rows;
  vector[rows] dose;
  array[rows] int visits;
}
parameters {
  real<lower=0, upper=1> none;
  real level;
  real effect;
}
model {
  level ~ normal(0, 2.5);
  effect ~ normal(0, 1);
  none ~ beta(2, 2);
  for (i in 1 : rows) {
    if (visits[i] == 0) {
      target += log(none);
    } else {
      real rate = exp(level + effect * dose[i]);
      target += log1m(none) + poisson_lpmf(visits[i] | rate) - log1m_exp(-rate);
    }
  }
}
