image: alpine
scheduled: false
notify: true
regions: [north, south]
resources:
  limits: {cpu: 1}
