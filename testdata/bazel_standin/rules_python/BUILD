# Bazel resolves a C++ toolchain for every Python executable, and tests have no compiler.

load(":empty_toolchain.bzl", "no_compiler")

no_compiler(name = "description")

filegroup(name = "nothing")

cc_toolchain(
    name = "tools",
    all_files = ":nothing",
    compiler_files = ":nothing",
    dwp_files = ":nothing",
    linker_files = ":nothing",
    objcopy_files = ":nothing",
    strip_files = ":nothing",
    toolchain_config = ":description",
)

toolchain(
    name = "cc",
    toolchain = ":tools",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)
