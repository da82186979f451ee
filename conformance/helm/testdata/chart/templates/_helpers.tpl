{{- define "escapes.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
{{- end }}
