"""Whatever happens to the files, the targets are those that the imports call for."""

import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.projects import FOLDERS, FORMS, Project, judge
from support.workspace import Workspace

PATHS = [f"{folder}/{stem}.py" for folder in FOLDERS[:3] for stem in ("__init__", "a", "tool")]


def policy(mode):
    return {"buildgen.toml": f'generate.mode = "{mode}"\n'}


@pytest.mark.parametrize(("mode", "seed"), [("file", 1), ("package", 2)])
def test_each_day_of_a_changing_project(workspace, mode, seed):
    rng, project = random.Random(seed), Project()
    workspace.write(policy(mode))
    for day in range(12):
        for _ in range(4 if day else 25):
            project.change(rng)
        project.write(workspace)
        workspace.sync()
        judge(workspace, project, mode=mode)


@st.composite
def projects(draw):
    paths = sorted(draw(st.sets(st.sampled_from(PATHS), min_size=1)))
    imports = st.dictionaries(st.sampled_from(paths), st.sampled_from(FORMS), max_size=3)
    return Project({path: draw(imports) for path in paths})


@settings(
    max_examples=15,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(projects(), projects(), st.sampled_from(["file", "package"]))
def test_any_graph_and_then_any_other(first, second, mode):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.create(Path(folder)).write(policy(mode))
        for project in (first, second):
            project.write(workspace)
            workspace.sync()
            judge(workspace, project, mode=mode)
