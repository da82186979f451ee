# A template's output falls back to its default when the step that it reads is skipped.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: skipped-output-default
spec:
  entrypoint: main
  arguments:
    parameters:
      - {name: mode, value: quick}
  templates:
    - name: main
      steps:
        - - {name: inner, template: inner}
        - - name: report
            template: say
            arguments:
              parameters: [{name: text, value: "got {{steps.inner.outputs.parameters.values}}"}]
    - name: inner
      steps:
        - - name: no-scan
            template: emit
            when: "{{workflow.parameters.mode}} == full"
            arguments:
              parameters: [{name: text, value: findings}]
        - - {name: yes-status, template: say, when: "{{steps.no-scan.status}} == Skipped"}
      outputs:
        parameters:
          - name: values
            valueFrom: {parameter: "{{steps.no-scan.outputs.parameters.value}}", default: nothing}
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
