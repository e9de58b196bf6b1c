# Add to .gitlab-ci.yml, and create a pipeline schedule for the default branch.
# Replace HOST/OWNER/buildgen and VERSION with your copy of buildgen and a tag or commit of it.
# Keep a project access token (scope api, role Developer) in the CI variable BUILDGEN_TOKEN, masked
# and protected.
buildgen-bot:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: buildgen-bot
  timeout: 30m
  script:
    - pip install --quiet "git+https://HOST/OWNER/buildgen.git@VERSION"
    - buildgen bot
