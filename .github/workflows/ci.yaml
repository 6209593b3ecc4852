name: ci

on:
  push: {branches: [main]}
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: stable}
      - uses: mamba-org/setup-micromamba@v2
      # The suites make namespaces, which takes root.
      - run: sudo env "PATH=$PATH" make ci
