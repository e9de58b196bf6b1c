rules_java_dependencies = lambda: None
rules_java_toolchains = lambda: None
