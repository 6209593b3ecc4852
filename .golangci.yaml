version: "2"

run:
  build-tags: [suite]

linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, gosec, misspell, nilerr, nolintlint, revive, testifylint, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [licence]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests run programs and share files on purpose.
      - path: (_test\.go|test/lab/|internal/(peers|standin)/)
        linters: [gosec]
      # Jitter needs no strong randomness, and reading the files that users name is the job.
      - text: "G404|G304|G703"
        linters: [gosec]
      # errcheck finds unhandled errors, and knows that Close may go unchecked.
      - text: G104
        linters: [gosec]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gcs-waiter/gcs-waiter]
