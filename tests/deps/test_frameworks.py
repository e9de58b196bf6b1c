"""What a framework loads is added and kept."""

import pytest
from support.caching import age_all_files, change, checked, record_work
from support.hub import hub, wheels
from support.pytest_projects import GUARD
from support.workspace import build_file, rule

APP = ["//blog:admin", "//blog:apps", "//blog:models", "//blog:publish", "//blog:tags", "//blog:v1"]


def site(workspace, settings, *deps, extra=()):
    return workspace.write(
        hub("django", "djangorestframework", "redis", *extra)
        | {
            "conf/BUILD": build_file(rule("base", *deps)),
            "conf/base.py": settings,
            "blog/BUILD": build_file(
                *map(rule, ("admin", "apps", "models", "views", "urls", "guard")),
                rule("publish", srcs=["management/commands/publish.py"]),
                rule("publish_test", srcs=["management/commands/publish_test.py"], kind="py_test"),
                rule("tags", srcs=["templatetags/tags.py"]),
                rule("v1", srcs=["migrations/0001_first.py"]),
            ),
        }
        | {f"blog/{x}.py": "X = 1\n" for x in ("admin", "apps", "models", "views", "urls", "guard")}
        | {f"blog/management/commands/{x}.py": "X = 1\n" for x in ("publish", "publish_test")}
        | {"blog/templatetags/tags.py": "X = 1\n", "blog/migrations/0001_first.py": "X = 1\n"}
    )


def one(workspace, text, locked, *deps, **attrs):
    """Syncs a lone target, and returns its deps."""
    files = {"p/BUILD": build_file(rule("t", *wheels(*deps), **attrs)), "p/t.py": text}
    workspace.write(hub(*locked.split()) | files).sync()
    return [dep.removeprefix("@pypi//") for dep in workspace.deps("//p:t")]


@pytest.mark.parametrize(
    "settings",
    [
        "INSTALLED_APPS = ['blog']",
        "INSTALLED_APPS = ()\nINSTALLED_APPS += ('blog.apps.BlogConfig',)",
        "OURS = ['blog']\nINSTALLED_APPS = [*OURS, 'gone'] + []",
        "INSTALLED_APPS = []\nif True:\n    INSTALLED_APPS.append('blog')",
        "class Base:\n    INSTALLED_APPS: list = ['blog']",
        "configure(INSTALLED_APPS=['blog'])",
    ],
)
def test_an_installed_app_brings_its_usual_modules(workspace, settings):
    site(workspace, settings).sync()
    assert workspace.deps("//conf:base") == APP
    assert workspace.findings() == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("INSTALLED_APPS = ['rest_framework.authtoken']", wheels("djangorestframework")),
        ("MIDDLEWARE = ['blog.guard.Guard', 'gone.Thing']", ["//blog:guard"]),
        ("ROOT_URLCONF = 'blog.urls'", ["//blog:urls"]),
        ("environ.setdefault('DJANGO_SETTINGS_MODULE', 'blog.guard')", ["//blog:guard"]),
        (
            "from django.urls import include as inc\ninc(('blog.urls', 'blog'), namespace='blog')",
            ["//blog:urls", *wheels("django")],
        ),
        (
            "CACHES = {'default': {'BACKEND': 'django.core.cache.backends.redis.RedisCache'}}",
            wheels("django", "redis"),
        ),
        ("BACKEND = 'blog.views'\ninclude('blog.urls')\nOTHER_APPS = ['blog']", []),
        ("INSTALLED_APPS = ['blog']  # buildgen: ignore", []),
        ('"""INSTALLED_APPS = ["blog"]"""', []),
    ],
)
def test_dotted_paths_in_settings(workspace, settings, expected):
    site(workspace, settings).sync()
    assert workspace.deps("//conf:base") == expected


def test_settings_mean_nothing_without_their_framework(workspace):
    site(workspace, "INSTALLED_APPS = ['blog']").write(hub("redis")).sync()
    assert workspace.deps("//conf:base") == []


def test_the_modules_of_an_app_go_with_it(workspace):
    site(workspace, "INSTALLED_APPS = []", *APP).sync()
    assert workspace.deps("//conf:base") == []


@pytest.mark.parametrize(
    ("present", "expected"),
    [((), "psycopg"), (("psycopg2_binary",), "psycopg2_binary"), (("psycopg2",), "psycopg2")],
)
def test_any_of_several_drivers_will_do(workspace, present, expected):
    text = "DATABASES = {'default': {'ENGINE': 'django.db.backends.postgresql'}}"
    locked = "django psycopg psycopg2 psycopg2-binary"
    assert one(workspace, text, locked, *present) == ["django", expected]
    assert workspace.findings() == []


@pytest.mark.parametrize("deps", [(), APP], ids=["wanted", "present"])
def test_an_import_wins_a_cycle_quietly(workspace, deps):
    site(workspace, "INSTALLED_APPS = ['blog']", *deps)
    workspace.write({"blog/models.py": "from conf import base\n"}).sync()
    assert workspace.deps("//blog:models") == ["//conf:base"]
    assert workspace.deps("//conf:base") == [x for x in APP if x != "//blog:models"]
    assert workspace.findings() == []


def test_a_lazy_import_does_not_take_the_place_of_a_dep_that_is_there(workspace):
    site(workspace, "INSTALLED_APPS = ['blog']", *APP)
    workspace.write({"blog/models.py": "def f():\n    from conf import base\n"}).sync()
    assert (workspace.deps("//conf:base"), workspace.codes()) == (APP, ["lazy-cycle"])


def test_what_a_framework_loads_gets_no_stubs(workspace):
    one(workspace, "CELERY_BROKER_URL = 'redis://h'", "celery redis types-redis")
    assert (workspace.deps("//p:t"), workspace.attr("//p:t", "pyi_deps")) == (wheels("redis"), [])


@pytest.mark.parametrize("attrs", [{"testonly": True}, {"visibility": ["//visibility:private"]}])
def test_what_may_not_be_a_dep_gives_no_finding(workspace, attrs):
    files = {"conf/BUILD": build_file(rule("base")), "conf/base.py": "INSTALLED_APPS = ['blog']\n"}
    files |= {"blog/BUILD": build_file(rule("models", **attrs)), "blog/models.py": "X = 1\n"}
    assert workspace.write(hub("django") | files).findings() == []


def test_a_binary_may_hold_what_its_settings_load(workspace):
    run = rule("run", "//conf:base", "//blog:models", kind="py_binary")
    helper = rule("helper", "//conf:base", "//blog:models")
    files = {"BUILD": build_file(run, helper)}
    files |= dict.fromkeys(["run.py", "helper.py"], "import conf.base\n")
    site(workspace, "INSTALLED_APPS = ['blog']").write(files).sync()
    assert workspace.deps("//:run") == ["//conf:base", "//blog:models"]
    assert workspace.deps("//:helper") == ["//conf:base"]
    assert workspace.findings() == []


@pytest.mark.parametrize(
    ("text", "locked", "added"),
    [
        (
            "DB_URL = f'postgresql+psycopg2://{host}/db'",
            "sqlalchemy psycopg2-binary",
            "psycopg2_binary",
        ),
        (
            "import sqlalchemy as sa\nsa.create_engine('mysql+pymysql://' + h)",
            "sqlalchemy pymysql",
            "pymysql",
        ),
        ("from celery import Celery\nCelery('x', broker='redis://h')", "celery redis", "redis"),
        ("import pandas as pd\npd.read_excel(path)", "pandas openpyxl xlrd", "openpyxl"),
        ("import pandas as pd\npd.read_excel('a.xls')", "pandas openpyxl xlrd", "xlrd"),
        (
            "import pandas\nframe.to_parquet(p, engine='fastparquet')",
            "pandas pyarrow fastparquet",
            "fastparquet",
        ),
        ("from bs4 import BeautifulSoup\nBeautifulSoup(x, 'lxml')", "beautifulsoup4 lxml", "lxml"),
        ("import httpx\nhttpx.Client(http2=True)", "httpx h2", "h2"),
        ("import httpx\nhttpx.Client(http2=False)", "httpx h2", None),
        ("import uvicorn\nuvicorn.run(app, loop='uvloop')", "uvicorn uvloop", "uvloop"),
        (
            "from fastapi import Form\ndef f(x=Form()): pass",
            "fastapi python-multipart",
            "python_multipart",
        ),
        ("import pydantic\nx: pydantic.EmailStr", "pydantic email-validator", "email_validator"),
        ("import pydantic\nx: pydantic.EmailStr", "pydantic", None),
        ("import pydantic\nclass EmailStr: pass\nx: EmailStr", "pydantic email-validator", None),
    ],
)
def test_back_ends(workspace, text, locked, added):
    framework = locked.split()[0]
    assert set(one(workspace, text, locked)) - {framework} == ({added} if added else set())
    assert workspace.findings() == []


@pytest.mark.parametrize(
    ("text", "wheel"), [("frame.to_parquet(path)", "pyarrow"), ("x = 'postgres://h'", "psycopg")]
)
def test_a_weak_sign_only_keeps(workspace, text, wheel):
    locked = f"pandas sqlalchemy six {wheel}"
    assert one(workspace, text, locked) == []
    assert one(workspace, text, locked, wheel, "six") == [wheel]
    assert workspace.findings() == []


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("pytestmark = pytest.mark.anyio", ["anyio"]),
        ("def test_a(snapshot): pass", ["syrupy"]),
        ("@pytest.mark.usefixtures('snapshot')\nclass TestA: pass", ["syrupy"]),
        ("@pytest.fixture\ndef snapshot(snapshot): pass", ["syrupy"]),
        ("@pytest.fixture\ndef snapshot(): pass\ndef test_a(snapshot): pass", []),
        ("@pytest.fixture(name='snapshot')\ndef f(): pass\ndef test_a(snapshot): pass", []),
        ("@pytest.mark.parametrize('a, snapshot', [])\ndef test_a(a, snapshot): pass", []),
        ("@patch('x')\ndef test_a(snapshot): pass", []),
        ("def helper(snapshot): pass", []),
    ],
)
def test_pytest_plugins(workspace, text, added):
    deps = one(workspace, f"import pytest\n{text}\n{GUARD}", "pytest anyio syrupy", kind="py_test")
    assert deps == sorted([*added, "pytest"])


def test_a_fixture_of_a_conftest_is_not_the_plugins(workspace):
    conftest = "import pytest\n@pytest.fixture\ndef snapshot(): pass\n"
    workspace.write({"BUILD": build_file(rule("conftest", testonly=True)), "conftest.py": conftest})
    text = f"def test_a(snapshot): pass\n{GUARD}"
    deps = one(workspace, text, "pytest syrupy", "pytest", kind="py_test")
    assert sorted(deps) == ["//:conftest", "pytest"]
    workspace.write({"conftest.py": "import pytest\n"}).sync()
    assert "@pypi//syrupy" in workspace.deps("//p:t")


@pytest.mark.parametrize(
    ("text", "args", "present", "expected"),
    [
        ("import pytest", ["-p", "aid.plug"], False, True),
        ("import pytest", ["-paid.plug"], False, True),
        ("import pytest", ["-q -p aid.plug"], False, True),
        ("import pytest", ["-p", "no:aid.plug", "-p", "gone"], True, False),
        ("", ["-p", "aid.plug"], False, False),
        ("", ["-p", "aid.plug"], True, True),
        ("", ["-p", "8080"], True, False),
    ],
)
def test_a_plugin_in_args(workspace, text, args, present, expected):
    test = rule("t", *["//aid:plug"] * present, kind="py_test", args=args)
    files = {"BUILD": build_file(test), "t.py": text, "aid/plug.py": "X = 1\n"}
    workspace.write(hub("pytest") | files | {"aid/BUILD": build_file(rule("plug"))}).sync()
    assert ("//aid:plug" in workspace.deps("//:t")) == expected
    assert workspace.findings() == []


def test_settings_in_env_and_in_a_configuration_file(workspace):
    env = {"A": "b", "DJANGO_SETTINGS_MODULE": "conf.base"}
    tests = rule("a", kind="py_test", env=env), rule("b", "//conf:base", kind="py_test")
    site(workspace, "X = 1").write({"BUILD": build_file(*tests), "a.py": "", "b.py": ""})
    workspace.write({"pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = conf.base\n"}).sync()
    assert workspace.deps("//:a") == workspace.deps("//:b") == ["//conf:base"]
    workspace.write({"pytest.ini": "[pytest]\n"}).sync()
    assert workspace.deps("//:b") == []


@pytest.mark.parametrize(
    ("module", "expected", "codes"),
    [
        ("tool.cli", ["//tool:cli"], []),
        ("tool", ["//tool:main"], []),
        ("http.server", [], []),
        ("black", wheels("black"), []),
        ("tool.gone", [], ["unresolved-import"]),
    ],
)
def test_main_module(workspace, module, expected, codes):
    files = {f"tool/{x}.py": "X = 1\n" for x in ("cli", "__main__")}
    files["tool/BUILD"] = build_file(rule("cli"), rule("main", srcs=["__main__.py"]))
    files["BUILD"] = build_file(f'py_binary(name = "run", main_module = "{module}")\n')
    workspace.write(hub("black") | files).sync(status=len(codes))
    assert (workspace.deps("//:run"), workspace.codes()) == (expected, codes)


OWN = """
[[frameworks]]
name = "hooks"
settings = ["HOOK_PACKAGES"]
loads = ["{}.templatetags.*"]
"""


def test_a_policy_extends_the_table(workspace):
    site(workspace, "HOOK_PACKAGES = ['blog']\nROOT_URLCONF = 'blog.urls'", extra=["hooks"])
    workspace.write({"buildgen.toml": OWN}).sync()
    assert workspace.deps("//conf:base") == ["//blog:tags", "//blog:urls"]
    output = workspace.run("explain", "//conf:base").stdout
    assert "load blog.templatetags.tags, by `HOOK_PACKAGES` at buildgen.toml:3" in output
    assert "load blog.urls, by `ROOT_URLCONF` at preset:frameworks:" in output


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ("name = 'a'", "an entry needs"),
        ("name = 'a.b'\nplugins = ['c']", "frameworks.name"),
        ("name = 'a'\nloads = ['b']", "`loads` needs one of"),
        ("name = 'a'\nsettings = ['S']\nloads = ['{name}']", "frameworks.loads"),
        ("name = 'a'\nsettings = ['']\nloads = ['b']", "is empty"),
        ("name = 'a'\nuses = ['b']\nloads = ['b']", "frameworks.uses"),
        ("name = 'a'\nfiles = ['../b']", "frameworks.files"),
        ("name = 'a'\nplugin = ['b']", "did you mean `plugins`"),
    ],
)
def test_a_bad_entry(workspace, entry, problem):
    result = workspace.write({"buildgen.toml": f"[[frameworks]]\n{entry}\n"}).run("check")
    assert result.exit_code == 2
    assert problem in result.stderr


def test_the_cache_sees_a_change_that_is_no_import(workspace, monkeypatch):
    age_all_files(monkeypatch)
    site(workspace, "X = 1\n")
    outputs = [checked(workspace)]
    for text in ("ROOT_URLCONF = 'blog.urls'\n", "ROOT_URLCONF = 'blog.views'\n", "X = 2\n"):
        change(workspace, {"conf/base.py": text})
        outputs.append(checked(workspace))
    assert len(set(outputs)) == 3
    assert outputs[0] == outputs[-1]


def test_an_edit_without_a_frameworks_word_needs_no_plan(workspace, monkeypatch):
    age_all_files(monkeypatch)
    site(workspace, "X = 1\n").run("check")
    change(workspace, {"conf/base.py": "X = 2\n"})
    work = record_work(monkeypatch)
    monkeypatch.setattr("buildgen._plan.planner.Planner", None)
    assert workspace.run("check").exit_code == 0
    assert work == ["conf/base.py"]
