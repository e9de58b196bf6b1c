"""Describes a C++ toolchain with no compiler."""

def _describe_no_compiler(ctx):
    unused = ["compiler", "target_cpu", "target_libc", "target_system_name", "toolchain_identifier"]
    return cc_common.create_cc_toolchain_config_info(ctx = ctx, **{key: "absent" for key in unused})

no_compiler = rule(_describe_no_compiler, provides = [CcToolchainConfigInfo])
