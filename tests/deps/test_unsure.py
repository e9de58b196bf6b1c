"""A dep with only a sign of run-time use stays, with a warning."""

import pytest
from support.hub import hub, wheels
from support.workspace import build_file, rule


def unsure(workspace):
    """Syncs, and lists the deps that are warned of."""
    workspace.sync()
    findings = workspace.findings()
    assert {(f["code"], f["severity"]) for f in findings} <= {("unsure-dep", "warning")}
    return sorted(f["subject"].rpartition(":")[2] for f in findings)


def with_deps(workspace, text, *names, locked=(), **attrs):
    files = {"BUILD": build_file(rule("t", *wheels(*names), "@pypi//six", **attrs)), "t.py": text}
    return workspace.write(hub("six", *names, *locked) | files)


@pytest.mark.parametrize(
    ("host", "plugin"),
    [
        ("pandas", "openpyxl"),
        ("flask", "flask_cors"),
        ("sphinx", "sphinxcontrib_mermaid"),
        ("acme", "acme_s3_plugin"),
    ],
)
def test_a_plugin_stays_as_long_as_its_host(workspace, host, plugin):
    with_deps(workspace, f"import {host}\n", plugin, locked=[host])
    assert unsure(workspace) == [plugin]
    assert workspace.deps("//:t") == sorted(wheels(host, plugin))
    assert unsure(workspace.write({"t.py": "X = 1\n"})) == []
    assert workspace.deps("//:t") == []


def test_a_host_may_be_reached_through_other_deps(workspace):
    rules = rule("t", *wheels("lxml", "sphinx_rtd_theme")), rule("u")
    files = {"BUILD": build_file(*rules), "t.py": "import u\n", "u.py": "import bs4\n"}
    workspace.write(hub("beautifulsoup4", "lxml", "sphinx", "sphinx-rtd-theme") | files)
    assert unsure(workspace) == ["lxml"]


def test_an_unsure_dep_may_be_the_host_of_another(workspace):
    with_deps(workspace, "import gunicorn\n", "uvicorn", "uvloop", locked=["gunicorn"])
    assert unsure(workspace) == ["uvicorn", "uvloop"]


def test_the_finding_and_explain_say_why(workspace):
    with_deps(workspace, "import flask\n", "flask_cors", locked=["flask"]).sync()
    output = workspace.run("check").stdout
    assert "@pypi//flask_cors, which nothing imports, but flask may load it" in output
    assert "mark it `# keep`" in output
    explained = workspace.run("explain", "//:t").stdout
    assert "it is unsure: flask may load it (guessed), by `flask-*` at preset:" in explained


@pytest.mark.parametrize("policy", ["strict_deps = false", "keep_deps = ['@pypi//flask_cors']"])
def test_no_warning_where_the_dep_stays_anyway(workspace, policy):
    with_deps(workspace, "import flask\n", "flask_cors", locked=["flask"])
    assert unsure(workspace.write({"buildgen.toml": policy})) == []
    assert "@pypi//flask_cors" in workspace.deps("//:t")


def test_no_warning_for_pytests_own_plugins_in_a_test(workspace):
    with_deps(workspace, "import pytest\n", "pytest", "pytest_sugar", "syrupy", kind="py_test")
    assert unsure(workspace) == ["syrupy"]


def test_extras_in_a_requirements_file(workspace):
    with_deps(workspace, "import acme\n", "acme", "turbo", "zip")
    lock = "acme[fast,zip]==1\nturbo==1 \\\n  --hash=x\n  # via\n  #   acme\n"
    lock += "zip==1\nsix==1\n  # via zip\n"
    assert unsure(workspace.write({"lock.txt": lock})) == ["turbo", "zip"]


def test_extras_in_a_uv_lock(workspace):
    lock = "version = 1\n" + "".join(
        f"[[package]]\nname = '{x}'\n" for x in ("six", "turbo", "acme")
    )
    lock += "[package.optional-dependencies]\nfast = [{name = 'turbo'}]\n"
    with_deps(workspace, "import acme\n", "acme", "turbo")
    workspace.write({"uv.lock": lock, "buildgen.toml": "[pip.hubs]\npypi = ['uv.lock']"})
    assert unsure(workspace) == ["turbo"]


def test_extras_and_entry_points_in_metadata(workspace):
    metadata = "Requires-Dist: turbo; extra == 'fast'\nRequires-Dist: six; extra == 'dev'\n"
    with_deps(workspace, "import acme\n", "acme", "turbo", "bolt").write(
        {
            "buildgen.toml": "[pip]\nmetadata = ['env']",
            "env/acme-1.dist-info/METADATA": metadata,
            "env/bolt-1.dist-info/entry_points.txt": "[acme.engines]\nbolt = bolt\n",
        }
    )
    assert unsure(workspace) == ["bolt", "turbo"]


@pytest.mark.parametrize(
    ("apps", "expected"), [("['blog']", ["signals"]), ("discover()", ["models"]), ("[]", [])]
)
def test_a_library_in_an_app(workspace, apps, expected):
    files = {"blog/BUILD": build_file(rule("models"), rule("signals"), rule("views", ":signals"))}
    files |= {f"blog/{x}.py": "X = 1\n" for x in ("models", "signals", "views")}
    files["BUILD"] = build_file(
        rule("base", ":other", "//blog:models", "//blog:signals"), rule("other")
    )
    files |= {"base.py": f"INSTALLED_APPS = {apps}\n", "other.py": "X = 1\n"}
    assert unsure(workspace.write(hub("django") | files)) == expected
    assert ":other" not in workspace.deps("//:base")
    assert workspace.deps("//blog:views") == []
