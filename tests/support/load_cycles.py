"""What lies behind `load(":a.bzl", "A")` in the package `app`."""

LOAD_CYCLES = {
    "of one": {"app/a.bzl": 'load(":a.bzl", B = "A")\nA = 1\n'},
    "of two": {
        "app/a.bzl": 'load(":b.bzl", "B")\nA = 1\n',
        "app/b.bzl": 'load(":a.bzl", "A")\nB = 1\n',
    },
    "further on": {
        "app/a.bzl": '"Names."\nload(\n  # Shared.\n  "//lib:sub/b.bzl", "B")\nA = 1\n',
        "lib/sub/b.bzl": b"load(':c.bzl', 'C')\r\nB = 1\r\n",
        "lib/c.bzl": 'load("@//lib:sub/b.bzl", "B")\nC = 1\n',
    },
}
NO_LOAD_CYCLE = {
    "app/a.bzl": 'load(":b.bzl", "B")\nload(":c.bzl", "C")\nA = 1\n',
    "app/b.bzl": '"""Use it so:\n\nload(":a.bzl", "A")\n"""\n\nload(":c.bzl", "C")\nB = 1\n',
    "app/c.bzl": '# load(":a.bzl", "A")\nC = """\nload(":b.bzl", "B")\n"""\n',
}
