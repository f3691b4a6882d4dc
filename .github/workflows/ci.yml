name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: golang:1.26-bookworm # Debian has chromium as a plain package
      options: --privileged # for the namespaces that other people's servers run in
    steps:
      - uses: actions/checkout@v6
      - run: git config --global safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
