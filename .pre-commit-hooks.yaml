# Each hook reads the project around the files that it is given, so it runs once for all of them.
# A template or an inventory may have any name, which is why the hooks take every text file.
- id: varmigrate-lint
  name: varmigrate lint
  description: Report ambiguous precedence and faults of variables.
  entry: varmigrate lint --quiet
  language: golang
  types: [text]
  require_serial: true

- id: varmigrate-lint-fix
  name: varmigrate lint --fix
  description: Make the fixes that keep behaviour, and report what is left.
  entry: varmigrate lint --quiet --fix
  language: golang
  types: [text]
  require_serial: true

- id: varmigrate-rewrite-check
  name: varmigrate rewrite --check
  description: Fail if anything is left to migrate.
  entry: varmigrate rewrite --check
  language: golang
  types: [text]
  require_serial: true

- id: varmigrate-golden-check
  name: varmigrate golden check
  description: Show what a commit changes, and fail until the snapshots are updated.
  entry: varmigrate golden check
  language: golang
  pass_filenames: false
  always_run: true
