name: varmigrate
description: Lint Ansible, Argo, Salt and Puppet code, or show in a comment what a pull request changes on each host.

inputs:
  command:
    description: lint, or golden for golden check.
    default: lint
  directory:
    description: The folder to run in.
    default: .
  paths:
    description: The paths to check, one a line. They are not globs.
    default: ''
  flags:
    description: More flags, one a line, each with its value and without quotes.
    default: ''
  fail:
    description: Whether findings or changes fail the job, true or false. By default findings do, and changes do not.
    default: ''
  format:
    description: For lint, annotations or sarif.
    default: annotations
  base:
    description: For golden, the revision to compare with, or the word snapshots. By default, where the change starts.
    default: ''
  comment:
    description: For golden, whether to comment on the pull request, true or false.
    default: 'true'
  name:
    description: For golden, a name for this use's comment. By default the workflow, job and inputs tell uses apart.
    default: ''
  token:
    description: The token that fetches the base and writes the comment.
    default: ${{ github.token }}
  program:
    description: The path or name of a varmigrate to run. By default one is built.
    default: ''

outputs:
  status:
    description: 0 for nothing to report, 1 for findings or changes, 2 for an error.
    value: ${{ steps.run.outputs.status }}
  report:
    description: The path of the report, which is text, SARIF or Markdown.
    value: ${{ steps.run.outputs.report }}
  base:
    description: The commit that golden compared with.
    value: ${{ steps.run.outputs.base }}
  comment-url:
    description: The address of the comment, if one was written.
    value: ${{ steps.run.outputs.comment-url }}

runs:
  using: composite
  steps:
    - if: inputs.program == ''
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false # its key can be made only from files in the workspace

    # Inputs go through the environment, where the shell does not read them as code.
    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/integrations/github.sh"
      env:
        VARMIGRATE_COMMAND: ${{ inputs.command }}
        VARMIGRATE_DIRECTORY: ${{ inputs.directory }}
        VARMIGRATE_PATHS: ${{ inputs.paths }}
        VARMIGRATE_FLAGS: ${{ inputs.flags }}
        VARMIGRATE_FAIL: ${{ inputs.fail }}
        VARMIGRATE_FORMAT: ${{ inputs.format }}
        VARMIGRATE_BASE: ${{ inputs.base }}
        VARMIGRATE_COMMENT: ${{ inputs.comment }}
        VARMIGRATE_NAME: ${{ inputs.name }}
        VARMIGRATE_TOKEN: ${{ inputs.token }}
        VARMIGRATE_PROGRAM: ${{ inputs.program }}
        PULL_NUMBER: ${{ github.event.pull_request.number }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
