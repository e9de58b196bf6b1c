# Add to .gitlab-ci.yml.
# Replace HOST/OWNER/buildgen and VERSION with your copy of buildgen and a tag or commit of it.
buildgen-check:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    # GitLab caches only what lies in the project's folder.
    BUILDGEN_CACHE_DIR: $CI_PROJECT_DIR/.buildgen-cache
  cache:
    key: buildgen
    paths: [.buildgen-cache]
    when: always
  interruptible: true
  script:
    - pip install --quiet "git+https://HOST/OWNER/buildgen.git@VERSION"
    - buildgen check
