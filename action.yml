name: mcprove
description: Gate MCP servers in CI, and keep the evidence.
inputs:
  config:
    description: The config file. By default, the one in the working directory.
    default: ""
  args:
    description: More arguments for mcprove check, separated by spaces.
    default: ""
  fail-on-warn:
    description: Whether a warning fails the job.
    default: "true"
  working-directory:
    description: The folder to run in.
    default: .
  artifact:
    description: The name to upload the receipt under.
    default: mcprove-receipt
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - shell: bash
      working-directory: ${{ github.action_path }}
      run: CGO_ENABLED=0 go build -o "$RUNNER_TEMP/mcprove/" ./cmd/mcprove
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CONFIG: ${{ inputs.config }}
        ARGS: ${{ inputs.args }}
        STRICT: ${{ inputs.fail-on-warn }}
      run: |
        set -f
        "$RUNNER_TEMP/mcprove/mcprove" check --github-summary --fail-on-warn="$STRICT" --config="$CONFIG" --receipt-file "$RUNNER_TEMP/mcprove/receipt.json" $ARGS
    - uses: actions/upload-artifact@v6
      if: always()
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/mcprove/receipt.json
