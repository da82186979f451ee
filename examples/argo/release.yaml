apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: release-
spec:
  entrypoint: main
  arguments:
    parameters:
      - {name: git-ref, value: v1.4.2}
  templates:
    - name: main
      steps:
        - - name: run-tests
            template: say
            arguments:
              parameters: [{name: message, value: passed}]
        - - name: publish
            template: say
            when: "{{steps.run-tests.outputs.result}} == passed"
            arguments:
              parameters:
                - name: message
                  value: "publishing {{workflow.parameters.git-ref}}"
          - name: notify
            template: say
            withItems:
              - {channel: releases, retries: 3}
            arguments:
              parameters:
                - name: message
                  value: "{{item}}" # a whole map has no expression form, so this tag stays
    - name: say
      inputs:
        parameters:
          - name: message
      container:
        image: busybox
        command: [echo]
        args: ["{{inputs.parameters.message}}"]
