# After a failure, workflow.failures is a JSON list inside a quoted string.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: failures-some
spec:
  entrypoint: main
  onExit: finish
  templates:
    - name: main
      container:
        image: busybox
        command: [sh, -c, 'exit $EXIT_CODE']
        env:
          - {name: EXIT_CODE, value: "3"}
    - name: finish
      steps:
        - - {name: yes-alert, template: say, when: "{{workflow.failures}} != null"}
          - {name: yes-pattern, template: say, when: "{{workflow.failures}} =~ 'exit code 3'"}
          - {name: yes-status, template: say, when: "{{workflow.status}} == Failed"}
          - {name: no-clean, template: say, when: "{{workflow.failures}} == null"}
          - name: report
            template: say
            arguments:
              parameters: [{name: text, value: "{{workflow.status}}: {{workflow.failures}}"}]
    - name: say
      inputs:
        parameters:
          - {name: text, default: ran}
      container:
        image: busybox
        command: [echo]
        args: ["{{inputs.parameters.text}}"]
