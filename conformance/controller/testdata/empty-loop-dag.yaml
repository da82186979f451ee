# Loops of a DAG that are empty at run time, by a list and by a count.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: empty-loop-dag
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
      dag:
        tasks:
          - {name: list, template: say, arguments: {parameters: [{name: text, value: "[]"}]}}
          - {name: count, template: say, arguments: {parameters: [{name: text, value: "0"}]}}
          - name: each
            depends: list
            template: emit
            withParam: "{{tasks.list.outputs.result}}"
            arguments:
              parameters: [{name: text, value: "{{item}}"}]
          - name: numbered
            depends: count
            template: emit
            withSequence: {count: "{{tasks.count.outputs.result}}"}
            arguments:
              parameters: [{name: text, value: "{{item}}"}]
          - name: after
            depends: each && numbered
            template: say
            arguments:
              parameters: [{name: text, value: "{{tasks.each.status}} {{tasks.numbered.status}}"}]
      outputs:
        parameters:
          - name: values
            valueFrom: {parameter: "{{tasks.numbered.outputs.parameters.value}}", default: nothing}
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
