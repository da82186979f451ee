# A step reads the output of a skipped step. Argo 4.0.5 waits for it without end.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: skipped-output-steps
spec:
  entrypoint: main
  arguments:
    parameters:
      - {name: mode, value: quick}
  templates:
    - name: main
      steps:
        - - {name: first, template: say}
          - name: no-scan
            template: emit
            when: "{{workflow.parameters.mode}} == full"
            arguments:
              parameters: [{name: text, value: findings}]
        - - name: report
            template: say
            arguments:
              parameters: [{name: text, value: "{{steps.no-scan.outputs.parameters.value}}"}]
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
