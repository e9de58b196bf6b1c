"""A workspace whose package `app` calls the macro `house`."""

from support.workspace import build_file, rule

LIBRARY = {"lib/BUILD": build_file(rule("tax"), rule("net")), "lib/tax.py": "", "lib/net.py": ""}


def calling(workspace, macro, *calls, **sources):
    files = {
        "tools/BUILD": "",
        "tools/m.bzl": macro,
        "app/BUILD": 'load("//tools:m.bzl", "house")\n\n' + "\n".join(calls) + "\n",
    }
    return workspace.write(LIBRARY | files | {f"app/{x}.py": text for x, text in sources.items()})
