# Save as .github/workflows/buildgen-bot.yml.
# Replace OWNER/buildgen@VERSION with your copy of buildgen and a tag or commit of it.
name: buildgen bot

on:
  schedule:
    - cron: "17 5 * * 1-5"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: buildgen-bot

jobs:
  bot:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # A pull request made with the workflow's own token starts no checks. To have them run, keep
      # an app's or a personal token in the secret BUILDGEN_TOKEN.
      - uses: OWNER/buildgen@VERSION
        with:
          args: bot
          token: ${{ secrets.BUILDGEN_TOKEN || github.token }}
