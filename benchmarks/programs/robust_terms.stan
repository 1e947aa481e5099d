data {
  int rows;
  matrix[rows, 6] features;
  vector[rows] dose;
  vector[rows] response;
}
parameters {
  real level;
  real first;
  real second;
  real third;
  real both;
  real bend;
  real<lower=0> noise;
  real<lower=1> tails;
}
model {
  vector[rows] x = col(features, 1);
  vector[rows] z = col(features, 2);
  level ~ normal(0, 2.5);
  [first, second, third, both, bend] ~ normal(0, 1);
  noise ~ exponential(1);
  tails ~ gamma(2, 0.1);
  response ~ student_t(tails,
                       level + first * dose + second * x + third * z + both * (x .* z)
                       + bend * (dose .* dose), noise);
}
