# gazelle:resolve py fastmath //base:money
# gazelle:exclude vendor
# gazelle:python_ignore_dependencies injected
