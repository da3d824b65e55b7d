version: "2"

run:
  build-tags: [realmodels]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errname
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      # avo is meant to be dot-imported, so that a generator reads like assembly.
      - source: '\. "github.com/mmcloughlin/avo/'
        text: dot imports

formatters:
  enable: [gofumpt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
