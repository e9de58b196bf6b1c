"""The text shows each cause once, with its count."""

from support.workspace import build_file, rule


def modules(workspace, sources):
    names = [f"m{n}" for n in range(len(sources))]
    workspace.write({f"app/{name}.py": text for name, text in zip(names, sources, strict=True)})
    return workspace.write({"app/BUILD": build_file(*map(rule, names))})


def test_the_modules_of_one_missing_library_are_one_cause(workspace):
    sources = [f"import fancy.part{n}" for n in range(30)] + ["import other"]
    lines = modules(workspace, sources).run("check").stdout.splitlines()
    assert lines[0] == "app/m0.py:1: unresolved-import: nothing provides fancy.part0 (30 places)"
    assert lines[1].startswith("    likewise fancy.part1, ")
    assert lines[2].endswith(" and 24 more")
    assert lines[4] == "app/m30.py:1: unresolved-import: nothing provides other"
    assert lines[6:] == ["No drift; 31 errors to settle."]
    assert len(workspace.findings()) == 31


def test_much_drift_is_shown_by_dep(workspace):
    workspace.write({"lib/BUILD": build_file(rule("tax")), "lib/tax.py": ""})
    lines = modules(workspace, ["import lib.tax"] * 60).run("check").stdout.splitlines()
    assert lines[0].endswith("needs //lib:tax for lib.tax (60 places)")
    assert len(lines) == 3


def test_a_distribution_is_called_a_guess_unless_policy_names_it(workspace):
    [finding] = modules(workspace, ["import fancy_kit"]).findings()
    assert "(a guess: fancy-kit)" in finding["remedy"]
    [finding] = workspace.write({"buildgen.toml": 'pip.modules.fancy_kit = "plain"'}).findings()
    assert finding["remedy"].startswith("Add the distribution plain to")
