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
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # On Linux that Python finds libpython by itself only in /opt/hostedtoolcache, and self-hosted
    # runners and containers put it elsewhere. `update-environment` would set LD_LIBRARY_PATH, but
    # also replace the Python of the job's later steps. So each step here sets it for itself.
    - name: Install buildgen
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps Python from importing the files of the checkout.
      run: |
        venv=$RUNNER_TEMP/buildgen-env
        if [[ ! -x "$venv/bin/buildgen" ]]; then
          mkdir -p "$venv"
          ln -sfn "${PYTHON%/bin/*}/lib" "$venv/python-lib"
          export LD_LIBRARY_PATH="$venv/python-lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
          "$PYTHON" -I -m venv "$venv"
          "$venv/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        fi

    - name: Run buildgen
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        FOLDER: ${{ inputs.working-directory }}
        OUTPUT: ${{ inputs.output }}
        BUILDGEN_TOKEN: ${{ inputs.token }}
      run: |
        venv=$RUNNER_TEMP/buildgen-env
        export LD_LIBRARY_PATH="$venv/python-lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        read -r -a args <<< "${ARGS//$'\n'/ }"
        if [[ -n "$OUTPUT" ]]; then exec > "$OUTPUT"; fi
        exec "$venv/bin/buildgen" -C "$FOLDER" "${args[@]}"
