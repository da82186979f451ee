# After a clean run, workflow.failures is "null" with its quotes.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: failures-none
spec:
  entrypoint: main
  onExit: finish
  templates:
    - name: main
      container:
        image: busybox
        command: [sh, -c, 'exit $EXIT_CODE']
        env:
          - {name: EXIT_CODE, value: "0"}
    - name: finish
      steps:
        - - {name: no-alert, template: say, when: "{{workflow.failures}} != null"}
          - {name: no-alert-quoted, template: say, when: "{{workflow.failures}} != 'null'"}
          - {name: yes-clean, template: say, when: "{{workflow.failures}} == null"}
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
