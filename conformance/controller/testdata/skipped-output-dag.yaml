# A task reads the output of a skipped task.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: skipped-output-dag
spec:
  entrypoint: main
  arguments:
    parameters:
      - {name: mode, value: quick}
  templates:
    - name: main
      dag:
        tasks:
          - name: no-scan
            template: emit
            when: "{{workflow.parameters.mode}} == full"
            arguments:
              parameters: [{name: text, value: findings}]
          - name: report
            depends: no-scan
            template: say
            arguments:
              parameters: [{name: text, value: "got {{tasks.no-scan.outputs.parameters.value}}"}]
          - name: no-guarded
            depends: no-scan
            template: say
            when: "{{tasks.no-scan.status}} == Succeeded"
            arguments:
              parameters: [{name: text, value: "{{tasks.no-scan.outputs.parameters.value}}"}]
    - name: emit
      inputs:
        parameters:
          - name: text
      container:
        image: busybox
        command: [sh, -c, 'printf %s "$0" | tee /tmp/out']
        args: ["{{inputs.parameters.text}}"]
      outputs:
        parameters:
          - name: value
            valueFrom: {path: /tmp/out}
    - name: say
      inputs:
        parameters:
          - {name: text, default: ran}
      container:
        image: busybox
        command: [echo]
        args: ["{{inputs.parameters.text}}"]
