version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - makezero
    - nolintlint
    - reassign
    - revive
    - unconvert
    - wastedassign
  settings:
    errcheck:
      # Messages for the terminal. Files are written by other calls, whose errors are checked.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: unreachable-code
        - name: var-naming

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - golines
  settings:
    golines:
      max-len: 120
      tab-len: 2
      reformat-tags: false
      chain-split-dots: false
