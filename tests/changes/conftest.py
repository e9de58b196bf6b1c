import pytest
from support.repository import Repository


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "workspace")
