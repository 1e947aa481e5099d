data {
  int rows;
  vector[rows] duration;
  vector[rows] mass;
}
parameters {
  real<lower=0, upper=1> share;
  real<lower=0> limit;
  real<lower=0> half;
  real<lower=0> noise;
}
model {
  share ~ beta(2, 20);
  limit ~ lognormal(0, 2.5);
  half ~ lognormal(0, 1);
  noise ~ exponential(1);
  for (i in 1 : rows) {
    real expected = limit * duration[i] / (half + duration[i]);
    target += log_mix(share, cauchy_lpdf(mass[i] | expected, 1),
                      normal_lpdf(mass[i] | expected, noise));
  }
}
