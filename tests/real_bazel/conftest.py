import pytest
from support.bazel import offline_bazel
from support.workspace import Workspace


@pytest.fixture(scope="session")
def _server(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("real"))
    with offline_bazel(workspace.root) as bazel:
        yield workspace, bazel


@pytest.fixture
def workspace(_server):
    """Emptied for each test, so that one Bazel server does for all."""
    workspace = _server[0]
    kept = ("MODULE.bazel", "WORKSPACE")
    return workspace.write({path: None for path in workspace.contents() if path not in kept})


@pytest.fixture
def bazel(_server):
    return _server[1]
