data {
  int rows;
  int sites;
  array[rows] int site;
  matrix[rows, 6] features;
  array[rows] int success;
}
parameters {
  real level;
  vector[6] effects;
  real<lower=0> spread;
  vector<multiplier=spread>[sites] by_site;
}
model {
  level ~ normal(0, 2.5);
  effects ~ normal(0, 1);
  spread ~ normal(0, 1);
  by_site ~ normal(0, spread);
  success ~ bernoulli(Phi_approx(level + features * effects + by_site[site]));
}
