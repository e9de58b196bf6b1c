"""Workspaces that Gazelle keeps."""

EVERYWHERE = ["//:__subpackages__"]
CODE = "x = 1\n"


def directives(*lines):
    return "".join(f"# gazelle:{line}\n" for line in lines) + "\n"


def synced(workspace, files, *lines):
    """Sync a workspace that Gazelle keeps, with these directives at its root."""
    workspace.write({"gazelle_python.yaml": "", "BUILD": directives(*lines)} | files).sync()


def srcs(workspace, package):
    return {name: attrs["srcs"] for name, attrs in workspace.rules(package).items()}


def build_files(workspace):
    return sorted(path for path in workspace.contents() if "BUILD" in path)
