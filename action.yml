name: Testwright
description: Write unit tests for a package or review a pull request, and put the results in the job summary

inputs:
  mode:
    description: generate, or review
    default: generate
  path:
    description: The package's folder, with its dependencies installed
    default: .
  model:
    description: As for --model. Pass its key in `env`.
    default: none
  since:
    description: Only what changed since this ref, which the checkout must hold. A review's default is the pull request's base.
  shard:
    description: Only the Ith of N shares of the functions, as I/N
  merge:
    description: A folder that holds each shard's store. They are joined, and nothing is generated.
  arguments:
    description: More arguments, one to a line
  comment:
    description: 'Whether a review keeps one comment on the pull request up to date. That needs `pull-requests: write`.'
    default: 'true'
  token:
    description: For that comment. Testwright itself never gets it.
    default: ${{ github.token }}
  binary:
    description: A testwright binary to use, in place of building this version

outputs:
  store:
    description: The run's store, for a later merge
    value: ${{ steps.run.outputs.store }}
  reports:
    description: The folder of reports
    value: ${{ steps.run.outputs.reports }}

runs:
  using: composite
  steps:
    - id: version
      if: inputs.binary == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.lock host wit -type f -print0 | LC_ALL=C sort -z | xargs -0 shasum | shasum | cut -c 1-20)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/testwright
        key: testwright-${{ runner.os }}-${{ runner.arch }}-${{ steps.version.outputs.hash }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH/host" --root "$RUNNER_TEMP/testwright"
    - id: run
      shell: bash
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: '"$GITHUB_ACTION_PATH/release/action"'
    - if: ${{ !cancelled() && inputs.mode == 'review' && inputs.comment == 'true' && github.event.pull_request }}
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORTS: ${{ steps.run.outputs.reports }}
      run: node "$GITHUB_ACTION_PATH/release/comment.js"
