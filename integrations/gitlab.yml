# Jobs for GitLab CI to extend: .varmigrate-lint and .varmigrate-golden. docs/ci.md describes their variables.

.varmigrate:
  image: golang:1.26
  needs: []
  inherit:
    default: [tags] # the project's before_script and cache are meant for another image
  script:
    # An include brings this file alone, so the job fetches the scripts and the program's source.
    - |
      if [ -z "${VARMIGRATE_PROJECT:-}" ] || [ -z "${VARMIGRATE_REF:-}" ]; then
        echo 'Set VARMIGRATE_PROJECT and VARMIGRATE_REF to the project and ref of the include.' >&2
        exit 2
      fi
      varmigrate_source=$(mktemp -d)
      git init --quiet "$varmigrate_source"
      # shellcheck disable=SC2016 # git's own shell expands the token
      git -C "$varmigrate_source" \
        -c 'credential.helper=!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f' \
        fetch --quiet --depth=1 -- "$CI_SERVER_URL/$VARMIGRATE_PROJECT.git" "$VARMIGRATE_REF" || exit 2
      git -C "$varmigrate_source" checkout --quiet FETCH_HEAD
    # Only the note needs jq, which Go's image lacks.
    - |
      if [ "$VARMIGRATE_COMMAND" = golden ] && [ -n "${VARMIGRATE_TOKEN:-}" ] && ! command -v jq >/dev/null; then
        (apt-get update -qq && apt-get install -qq --yes jq) >/dev/null || echo 'jq could not be installed.'
      fi
    - bash "$varmigrate_source/integrations/gitlab.sh" || exit $?

.varmigrate-lint:
  extends: .varmigrate
  variables:
    VARMIGRATE_COMMAND: lint
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # GitLab shows the findings that the target branch's report lacks.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  artifacts:
    when: always
    paths: [varmigrate-report.md]
    reports:
      codequality: gl-code-quality-report.json

.varmigrate-golden:
  extends: .varmigrate
  variables:
    VARMIGRATE_COMMAND: golden
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  artifacts:
    when: always
    expose_as: varmigrate report
    paths: [varmigrate-report.md]
