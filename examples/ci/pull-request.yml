# Tests for what a pull request changes. Put this in .github/workflows, and fill in OWNER and NAME.
name: Generate tests

on: pull_request

permissions:
  contents: read

jobs:
  generate:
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
      - id: testwright
        uses: OWNER/testwright@main
        with:
          since: origin/${{ github.base_ref }}
          model: anthropic:NAME
          arguments: |
            --max-tokens=500000
            --time-limit=10m
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: generated-tests
          include-hidden-files: true
          path: |
            test/generated
            ${{ steps.testwright.outputs.reports }}
