data {
  int rows;
  matrix[rows, 6] features;
  array[rows] int grade;
}
parameters {
  matrix[6, 3] effects;
}
model {
  matrix[rows, 4] scores = append_col(zeros_vector(rows), features * effects);
  to_vector(effects) ~ normal(0, 2.5);
  for (i in 1 : rows) {
    grade[i] ~ categorical_logit(scores[i]');
  }
}
