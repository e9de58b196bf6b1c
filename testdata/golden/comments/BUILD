# The report generator.

load("@rules_python//python:defs.bzl", "py_library")

package(
    # export:uncomment default_applicable_licenses = ["//:license"],
    default_visibility = ["//visibility:public"],
)

[py_library(
    name = name,
    srcs = [name + ".py"],
) for name in [
    "charts",
    "fonts",
    "legacy",
    "tables",
]]

# Split from the charts to avoid a cycle.
py_library(
    name = "report",
    srcs = ["report.py"],
    tags = [
        # "slow",  # Turn on again once the fonts are cached.
        "manual",  # Needs a display.
    ],
    deps = [
        ":charts",  # For the summary page.
        # export:uncomment "//internal:branding",
        ":legacy",
        ":tables",  # For the appendix.
    ],  # Keeping this list short helps start-up.
)
