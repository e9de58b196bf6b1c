name: buildgen
description: Keep Bazel BUILD files in step with Python imports.
branding:
  icon: link
  color: green

inputs:
  args:
    description: The arguments of buildgen. They are split at white space, and no shell reads them.
    default: check --format github
  working-directory:
    description: A folder in the Bazel workspace.
    default: .
  output:
    description: A file for the results, such as SARIF. By default they go to the log.
    default: ""
  token:
    description: The forge token, for `bot` only.
    default: ""
  python-version:
    description: The Python that runs buildgen. The job's own Python stays as it is.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install buildgen
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps Python from importing the files of the checkout.
      run: |
        if [[ ! -x "$RUNNER_TEMP/buildgen-env/bin/buildgen" ]]; then
          "$PYTHON" -I -m venv "$RUNNER_TEMP/buildgen-env"
          "$RUNNER_TEMP/buildgen-env/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        fi

    - name: Run buildgen
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        FOLDER: ${{ inputs.working-directory }}
        OUTPUT: ${{ inputs.output }}
        BUILDGEN_TOKEN: ${{ inputs.token }}
      run: |
        read -r -a args <<< "${ARGS//$'\n'/ }"
        if [[ -n "$OUTPUT" ]]; then exec > "$OUTPUT"; fi
        exec "$RUNNER_TEMP/buildgen-env/bin/buildgen" -C "$FOLDER" "${args[@]}"
