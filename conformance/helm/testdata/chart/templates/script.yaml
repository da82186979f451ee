apiVersion: v1
kind: ConfigMap
metadata:
  name: script
data:
  clean: rm -f @(a|b).log {{ "{{.Status}}" }}
