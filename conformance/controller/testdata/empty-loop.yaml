# A loop whose list is empty at run time has no outputs, so the default is used.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: empty-loop
spec:
  entrypoint: main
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
        - - {name: list, template: say, arguments: {parameters: [{name: text, value: "[]"}]}}
        - - name: each
            template: emit
            withParam: "{{steps.list.outputs.result}}"
            arguments:
              parameters: [{name: text, value: "{{item}}"}]
          - {name: no-items, template: say, when: "{{steps.list.outputs.result}} != []"}
      outputs:
        parameters:
          - name: values
            valueFrom: {parameter: "{{steps.each.outputs.parameters.value}}", default: nothing}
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
