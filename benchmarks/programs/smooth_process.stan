data {
  int points;
  array[points] real time;
  vector[points] signal;
}
parameters {
  real level;
  real<lower=0> reach;
  real<lower=0> height;
  real<lower=0> noise;
}
model {
  matrix[points, points] K = gp_exp_quad_cov(time, height, reach);
  for (i in 1 : points) {
    K[i, i] += square(noise);
  }
  level ~ normal(0, 2.5);
  reach ~ lognormal(0, 0.5);
  height ~ normal(0, 1);
  noise ~ lognormal(-1, 1);
  signal ~ multi_normal(rep_vector(level, points), K);
}
