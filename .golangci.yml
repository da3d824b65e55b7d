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

formatters:
  enable: [gofumpt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
