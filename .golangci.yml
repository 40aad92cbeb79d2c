version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    errcheck:
      # Status lines go to a terminal; there is nowhere to report their failure.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      enabled-checks: [initClause]
    nolintlint:
      require-explanation: true
      require-specific: true
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/deconv/deconv]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
