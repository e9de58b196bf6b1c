"""The action, the pre-commit hooks and the Python names are what they were."""

import pkgutil
import subprocess
import sys
import tomllib

import yaml
from released.stored import PROJECT

import buildgen


def test_inputs_of_the_action(interface):
    inputs = yaml.safe_load((PROJECT / "action.yml").read_text())["inputs"]
    defaults = {name: each.get("default") for name, each in inputs.items()}
    assert interface["action_inputs"].items() <= defaults.items()
    assert not any(each.get("required") for each in inputs.values())


def test_hooks(interface):
    listed = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    hooks = {hook["id"]: hook for hook in listed}
    for name, was in interface["hooks"].items():
        assert hooks[name]["entry"] == was["entry"]
        assert set(was["stages"]) <= set(hooks[name]["stages"])


def test_python_names(interface):
    names = interface["python_names"]
    assert {name: type(pkgutil.resolve_name(name)).__name__ for name in names} == names


def test_the_script_and_the_module_run():
    scripts = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["scripts"]
    assert "buildgen" in scripts
    for start in (["-m", "buildgen"], ["-c", "from buildgen.__main__ import main; main()"]):
        printed = subprocess.check_output([sys.executable, *start, "--version"], text=True)
        assert printed == f"buildgen {buildgen.__version__}\n"
