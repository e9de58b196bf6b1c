"""A real Gitea on loopback, with one user."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

USER = "owner"
_NOBODY = 65534
_SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_QUERY_AUTH_TOKEN = true
[api]
; So that a few pull requests already fill several pages.
MAX_RESPONSE_ITEMS = 2
[queue.push_update]
TYPE = immediate
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""


class Gitea:
    def __init__(self, binary, state):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self._state = state
        # A copy, since the user that runs it may not be able to reach the original.
        self._command = [shutil.copy(binary, state), "--work-path", state, "--config", "app.ini"]
        (state / "app.ini").write_text(_SETTINGS.format(port=port))
        path = os.pathsep.join([str(Path(binary).parent), os.environ["PATH"]])
        self._process = {"cwd": state, "env": {"HOME": str(state), "PATH": path, "USER": "gitea"}}
        if os.geteuid() == 0:  # Gitea refuses to run as root.
            self._process |= {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
            for owned in (state, state / "app.ini"):
                os.chown(owned, _NOBODY, _NOBODY)

    def new_token(self, name, scopes):
        options = ["--username", USER, "--token-name", name, "--scopes", scopes, "--raw"]
        return self._admin("generate-access-token", *options)

    @contextmanager
    def serving(self):
        log = self._state / "web.log"
        with log.open("w") as out:
            web = subprocess.Popen([*self._command, "web"], stdout=out, stderr=out, **self._process)
        try:
            while not self._answers():
                assert web.poll() is None, log.read_text()
                time.sleep(0.1)
            person = ["--username", USER, "--email", f"{USER}@example.invalid"]
            self._admin("create", *person, "--random-password", "--must-change-password=false")
            yield self
        finally:
            web.kill()
            web.wait()

    def _answers(self):
        try:
            return httpx.get(f"{self.url}/api/healthz", trust_env=False).is_success
        except httpx.TransportError:
            return False

    def _admin(self, *arguments):
        command = [*self._command, "admin", "user", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, **self._process)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()


@contextmanager
def running_gitea(binary):
    # Not under pytest's folder, which only its owner may enter.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as state,
        Gitea(binary, Path(state)).serving() as gitea,
    ):
        yield gitea
