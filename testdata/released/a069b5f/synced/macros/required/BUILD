load("@house//:defs.bzl", "trial")

trial(
    name = "it_test",
    size = "small",
    srcs = ["it_test.py"],
    flaky = True,
    shard_count = 2,
    tags = ["house"],
)
