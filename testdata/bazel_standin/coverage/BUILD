[filegroup(
    name = tool,
    visibility = ["//visibility:public"],
) for tool in ("coverage_report_generator", "lcov_merger")]
