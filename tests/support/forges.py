"""Loopback fakes of the parts of GitHub's and GitLab's REST APIs that the bot uses.

Each also serves its one repository to git, over HTTP and for the token only.
"""

import json
import os
import subprocess
import threading
from base64 import b64decode
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from support.git import git

TOKEN = "s3cret-t0ken"
REPO = "team/shop"


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: Message
    content: bytes


class Reply(NamedTuple):
    status: int
    content: object = b""
    headers: tuple = ()


@dataclass
class Pull:
    number: int
    branch: str
    base: str = "main"
    title: str = ""
    body: str | None = None
    state: str = "open"
    is_fork: bool = False
    last_commit: str = "0" * 40


class FakeForge:
    page_size = 100

    def __init__(self, folder):
        self.folder = folder
        self.bare = folder / f"{REPO}.git"
        self.pulls = []
        self.requests = []
        self.links_to = None
        self._faults = []
        self._lock = threading.RLock()

    @property
    def api_url(self):
        return self.url + self.api_path

    def fail(self, method, fault, times=1, path=""):
        """Let `fault`, a Reply or a function of the request, answer first. None hangs up."""
        self._faults += [(method, path or self.api_path, fault)] * times

    def add(self, branch, **details):
        self.pulls.append(Pull(len(self.pulls) + 1, branch, **details))
        return self.pulls[-1]

    def tip(self, branch):
        return git(self.bare, "for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")

    def end(self, pull, state):
        pull.last_commit, pull.state = self.commit_of(pull), state

    def commit_of(self, pull):
        return (pull.state == "open" and self.tip(pull.branch)) or pull.last_commit

    def receive(self, request):
        self.requests.append(request)
        for index, (method, path, fault) in enumerate(self._faults):
            if method == request.method and request.path.startswith(path):
                del self._faults[index]
                return fault(request) if callable(fault) else fault
        return self.answer(request)

    def answer(self, request):
        if request.path.startswith(f"/{REPO}.git/"):
            return self._serve_git(request)
        if request.headers.get_all("Authorization") != [f"Bearer {TOKEN}"]:
            return Reply(401, {"message": "Unauthorized"})
        fields = json.loads(request.content or "{}")
        if len(fields.get("body", fields.get("description", ""))) > self.body_limit:
            return Reply(422, {"message": "Too long"})
        rest = request.path.removeprefix(self.api_path + self.collection)
        with self._lock:
            if (request.method, rest) == ("GET", ""):
                return self._page(request, self.select(request.query))
            if (request.method, rest) == ("POST", ""):
                return self.create(fields)
            if request.method == self.edit_method and rest[1:].isdigit():
                pull = self.pulls[int(rest[1:]) - 1]
                self.edit(pull, fields)
                return Reply(200, self.show(pull))
        return Reply(404, {"message": "Not Found"})

    def has_open(self, branch, base):
        ours = (pull for pull in self.pulls if pull.state == "open" and not pull.is_fork)
        return any((pull.branch, pull.base) == (branch, base) for pull in ours)

    def _page(self, request, pulls):
        page = int(request.query.get("page", 1))
        size = min(int(request.query.get("per_page", 20)), self.page_size)
        items = [self.show(pull) for pull in pulls[::-1][(page - 1) * size : page * size]]
        query = urlencode(request.query | {"page": page + 1})
        link = ("Link", f'<{self.links_to or self.url}{request.path}?{query}>; rel="next"')
        return Reply(200, items, (link,) if page * size < len(pulls) else ())

    def _serve_git(self, request):
        logins = request.headers.get_all("Authorization", [])
        if len(logins) > 1:
            return Reply(400, b"Duplicate header")
        if not logins or not b64decode(logins[0].split()[1]).decode().endswith(f":{TOKEN}"):
            return Reply(401, headers=(("WWW-Authenticate", 'Basic realm="git"'),))
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "bot",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": urlencode(request.query),
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        output = subprocess.check_output(["git", "http-backend"], input=request.content, env=env)
        head, _, content = output.partition(b"\r\n\r\n")
        return Reply(200, content, tuple(line.split(": ") for line in head.decode().splitlines()))


class FakeGitHub(FakeForge):
    name = "github"
    api_path = "/api/v3"
    collection = f"/repos/{REPO}/pulls"
    edit_method = "PATCH"
    body_limit = 65_536

    def select(self, query):
        # The forks here have the same owner, so `head` does not rule them out.
        is_open = query.get("state", "open") == "open"
        named = [pull for pull in self.pulls if query["head"] == f"team:{pull.branch}"]
        return [pull for pull in named if (pull.state == "open") == is_open]

    def create(self, fields):
        if self.has_open(fields["head"], fields["base"]):
            error = {"code": "custom", "message": "A pull request already exists"}
        elif not self.tip(fields["head"]):
            error = {"code": "invalid", "field": "head"}
        else:
            details = {key: fields[key] for key in ("base", "title", "body")}
            return Reply(201, self.show(self.add(fields["head"], **details)))
        return Reply(422, {"message": "Validation Failed", "errors": [error]})

    def edit(self, pull, fields):
        pull.body = fields["body"]
        if fields.get("state") == "closed":
            self.end(pull, "closed")

    def show(self, pull):
        source = {"full_name": "team/fork" if pull.is_fork else REPO}
        return {
            "number": pull.number,
            "html_url": f"{self.url}/{REPO}/pull/{pull.number}",
            "state": "open" if pull.state == "open" else "closed",
            "merged_at": "2025-01-01T00:00:00Z" if pull.state == "merged" else None,
            "title": pull.title,
            "body": pull.body,
            "head": {"ref": pull.branch, "sha": self.commit_of(pull), "repo": source},
            "base": {"ref": pull.base, "repo": {"full_name": REPO}},
        }


class FakeGitLab(FakeForge):
    name = "gitlab"
    api_path = "/api/v4"
    collection = "/projects/team%2Fshop/merge_requests"
    edit_method = "PUT"
    body_limit = 1_048_576

    def select(self, query):
        named = [pull for pull in self.pulls if query["source_branch"] == pull.branch]
        return [pull for pull in named if query.get("state", "all") in ("all", self._state(pull))]

    def create(self, fields):
        branch, base = fields["source_branch"], fields["target_branch"]
        if self.has_open(branch, base):
            return Reply(409, {"message": ["Another open merge request already exists"]})
        pull = self.add(branch, base=base, title=fields["title"], body=fields["description"])
        return Reply(201, self.show(pull))

    def edit(self, pull, fields):
        pull.body = fields["description"]
        if fields.get("state_event") == "close":
            self.end(pull, "closed")

    def show(self, pull):
        return {
            "id": 1000 + pull.number,
            "iid": pull.number,
            "web_url": f"{self.url}/{REPO}/-/merge_requests/{pull.number}",
            "state": self._state(pull),
            "title": pull.title,
            "description": pull.body,
            "sha": self.commit_of(pull),
            "source_branch": pull.branch,
            "target_branch": pull.base,
            "source_project_id": 8 if pull.is_fork else 7,
            "target_project_id": 7,
        }

    def _state(self, pull):
        return "opened" if pull.state == "open" else pull.state


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, content)
        if (reply := self.server.forge.receive(request)) is None:
            return
        is_raw = isinstance(reply.content, bytes)
        content = reply.content if is_raw else json.dumps(reply.content).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (*reply.headers, ("Content-Length", len(content))):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_PATCH = do_PUT = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving(kind, folder):
    """`folder` holds the bare repository, under its name on the forge."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.forge = kind(folder)
        server.forge.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.forge
        finally:
            server.shutdown()
