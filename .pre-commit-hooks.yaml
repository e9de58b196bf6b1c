# Both hooks always look at the whole workspace: pre-commit passes no deleted files, and a change
# to one file can redirect the imports of another. They see no untracked file, as the variable
# PRE_COMMIT, which pre-commit sets, turns on --tracked-only.
- id: buildgen-sync
  name: buildgen sync
  description: Update Bazel BUILD files from Python imports.
  entry: buildgen sync
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: buildgen-check
  name: buildgen check
  description: Fail if Bazel BUILD files are out of step with Python imports.
  entry: buildgen check
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
