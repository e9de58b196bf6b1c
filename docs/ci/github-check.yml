# Save as .github/workflows/buildgen-check.yml.
# Replace OWNER/buildgen@VERSION with your copy of buildgen and a tag or commit of it.
name: buildgen check

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  actions: read # These two are for the SARIF upload only.
  security-events: write

env:
  BUILDGEN_CACHE_DIR: /tmp/buildgen-cache

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/cache@v5
        with:
          path: ${{ env.BUILDGEN_CACHE_DIR }}
          key: buildgen-${{ github.sha }}
          restore-keys: buildgen-

      - name: Annotate the imports that are out of step
        uses: OWNER/buildgen@VERSION
        with:
          args: check --format github

      # The last two steps fill the code scanning page. Delete them if you do not use it.
      - name: Write SARIF
        if: ${{ !cancelled() }}
        continue-on-error: true # The step above has already failed the job.
        uses: OWNER/buildgen@VERSION
        with:
          args: check --format sarif
          output: ${{ runner.temp }}/buildgen.sarif

      - name: Upload SARIF
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/buildgen.sarif
          category: buildgen
