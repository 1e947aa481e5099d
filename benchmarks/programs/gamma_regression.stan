data {
  int rows;
  vector[rows] dose;
  vector[rows] duration;
}
parameters {
  real level;
  real effect;
  real<lower=0> shape;
}
model {
  level ~ normal(0, 2.5);
  effect ~ normal(0, 1);
  shape ~ exponential(0.2);
  duration ~ gamma(shape, shape * exp(-level - effect * dose));
}
