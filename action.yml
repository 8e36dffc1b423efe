name: Testwright
description: Write unit tests for a package, and put the results in the job summary

inputs:
  path:
    description: The package's folder, with its dependencies installed
    default: .
  model:
    description: As for --model. Pass its key in `env`.
    default: none
  since:
    description: Only functions that changed since this ref, which the checkout must hold
  shard:
    description: Only the Ith of N shares of the functions, as I/N
  merge:
    description: A folder that holds each shard's store. They are joined, and nothing is generated.
  arguments:
    description: More arguments, one to a line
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
        INPUT_PATH: ${{ inputs.path }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: '"$GITHUB_ACTION_PATH/release/action"'
