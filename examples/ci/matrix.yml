# A whole package on four machines. Put this in .github/workflows, and fill in OWNER.
name: Generate tests in shards

on: workflow_dispatch

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - id: testwright
        uses: OWNER/testwright@main
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          include-hidden-files: true
          path: ${{ steps.testwright.outputs.store }}

  merge:
    needs: shard
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/shards
      - uses: OWNER/testwright@main
        with:
          merge: ${{ runner.temp }}/shards
          arguments: --min-coverage=80
      - uses: actions/upload-artifact@v4
        with:
          name: generated-tests
          path: test/generated
