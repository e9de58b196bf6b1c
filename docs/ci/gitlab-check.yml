# Add to .gitlab-ci.yml.
# Replace HOST/OWNER/buildgen and VERSION with your copy of buildgen and a tag or commit of it.
#
# There is no `cache:` here. GitLab saves only what lies in the checkout, where a commit could
# supply a cache of its own, and buildgen trusts its cache. If your runners keep a folder between
# jobs, name it in BUILDGEN_CACHE_DIR.
buildgen-check:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # A merge request compares its report with that of the target branch.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  interruptible: true
  script:
    - pip install --quiet "git+https://HOST/OWNER/buildgen.git@VERSION"
    # The first check writes the report. The second fills the log, and decides the job.
    - buildgen check --format gitlab > gl-code-quality-report.json || true
    - buildgen check
  artifacts:
    reports:
      codequality: gl-code-quality-report.json
