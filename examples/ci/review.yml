# Reviews each pull request. Put this in .github/workflows, and fill in OWNER.
name: Review

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - uses: OWNER/testwright@main
        with:
          mode: review
          arguments: |
            --fail-on=weakened
