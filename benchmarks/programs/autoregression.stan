data {
  int rows;
  vector[rows] response;
}
parameters {
  real level;
  real<lower=-1, upper=1> carry;
  real<lower=-1, upper=1> echo;
  real<lower=0> noise;
}
model {
  vector[rows] surprise;
  level ~ normal(0, 2.5);
  carry ~ normal(0, 0.5);
  echo ~ normal(0, 0.3);
  noise ~ cauchy(0, 1);
  surprise[1] = response[1] - level;
  for (t in 2 : rows) {
    surprise[t] = response[t] - level - carry * (response[t - 1] - level)
                  - echo * surprise[t - 1];
  }
  surprise ~ normal(0, noise);
}
