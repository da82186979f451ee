apiVersion: argoproj.io/v1alpha1
metadata:
  name: either
{{- if .Values.scheduled }}
kind: CronWorkflow
spec:
  schedules: ["0 0 * * *"]
  workflowSpec:
    entrypoint: main
    templates:
      - name: main
        container: {image: alpine, args: ["{{ `{{workflow.scheduledTime}}` }}"]}
{{- else }}
kind: Workflow
spec:
  entrypoint: main
  templates:
    - name: main
      container: {image: alpine, args: ["{{ `{{workflow.creationTimestamp}}` }}"]}
{{- end }}
