name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup default 1.95 && rustup component add clippy rustfmt
      # The tests cover both kinds of sandbox, and Ubuntu denies the stronger one by default.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # Homebrew's Node reads libraries and settings from outside its own folder.
      - run: brew install node go && brew link --overwrite node
      - run: rustup default 1.95
      - run: npm install --no-save
        working-directory: tests/fixtures/runners
      - run: cargo run --locked -- doctor
      - run: 'cargo test --locked --test e2e -- verdicts:: runners:: packages:: go::'
