expressions:
  - files: alerts.yaml
    path: alerts[*].condition
    dialect: govaluate
