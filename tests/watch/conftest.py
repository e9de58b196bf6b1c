import pytest
from support.watching import ENDS, IN_STEP, Watch


@pytest.fixture
def shop(repository):
    """A workspace in step, and not yet under git."""
    return repository.write(IN_STEP)


@pytest.fixture
def watch(shop, tmp_path_factory):
    """Starts a watcher, and waits for its first report unless `ready` is false."""
    started = []

    def start(*arguments, workspace=shop, ready=True, **options):
        started.append(Watch(workspace, tmp_path_factory.mktemp("watch"), *arguments, **options))
        return started[-1].until_said(ENDS) if ready else started[-1]

    yield start
    for watcher in started:
        watcher.process.kill()
        watcher.process.wait()
        assert "Traceback" not in watcher.output
        assert "internal error" not in watcher.output
