import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.forges import REPO, Reply
from support.git import git

from buildgen._bot import api
from buildgen._errors import BuildgenError

UNSEEN_BRANCH = Reply(400, {"message": {"source_branch": ["does not exist"]}})


def test_tries_again_after_passing_faults(team, pauses):
    team.forge.fail("GET", Reply(502, b"<html>Bad gateway"))
    team.forge.fail("GET", None)
    team.forge.fail("GET", Reply(429, headers=[("Retry-After", 17)]))
    team.forge.fail("GET", Reply(403, {"message": "You have exceeded a secondary rate limit."}))

    assert team.run().report.startswith("Opened")
    assert pauses == [1, 2, 17, 60]


def test_waits_for_the_reset_of_a_rate_limit_unless_it_is_far(team, pauses):
    status, prefix = {"github": (403, "X-RateLimit"), "gitlab": (429, "RateLimit")}[team.forge.name]
    for seconds in (200, 3000):
        reset = int(time.time()) + seconds
        headers = [(f"{prefix}-Remaining", 0), (f"{prefix}-Reset", reset)]
        team.forge.fail("GET", Reply(status, headers=headers))

    with pytest.raises(BuildgenError, match=r"limits the rate of requests\. Try again in \d{4} s"):
        team.run()
    assert pauses == [pytest.approx(200, abs=100)]


def test_gives_up_on_a_forge_that_never_answers(one_team, pauses, monkeypatch):
    monkeypatch.setattr(api, "TIMEOUT_SECONDS", 0.02)
    over = threading.Event()
    one_team.forge.fail("GET", lambda _: over.wait() and None, times=9)
    try:
        with pytest.raises(BuildgenError, match="got no answer: timed out"):
            one_team.run()
    finally:
        over.set()
    assert pauses == [1, 2, 4, 8]


def test_waits_for_gitlab_to_see_the_pushed_branch(gitlab_team, pauses):
    gitlab_team.forge.fail("POST", UNSEEN_BRANCH, times=5)
    assert gitlab_team.run().report.startswith("Opened")
    assert (pauses, gitlab_team.states()) == ([1, 2, 4, 8, 15], ["open"])


def test_gives_gitlab_a_minute_to_see_the_branch(gitlab_team, pauses):
    gitlab_team.forge.fail("POST", UNSEEN_BRANCH, times=99)
    with pytest.raises(BuildgenError, match=r"answered 400: .*source_branch"):
        gitlab_team.run()
    assert sum(pauses) == 60


@pytest.mark.parametrize(
    "reply",
    [
        Reply(400, {"message": {"target_branch": ["does not exist"]}}),
        Reply(400, {"error": "source_branch is missing"}),
        UNSEEN_BRANCH._replace(status=403),
    ],
)
def test_other_refusals_of_gitlab_are_final(gitlab_team, pauses, reply):
    gitlab_team.forge.fail("POST", reply)
    with pytest.raises(BuildgenError, match=f"answered {reply.status}"):
        gitlab_team.run()
    assert pauses == []


def test_the_next_run_repairs_a_crash_after_the_push(team):
    team.forge.fail("POST", Reply(500), times=5)
    with pytest.raises(BuildgenError, match="answered 500"):
        team.run()
    pushed = team.tip()
    assert pushed
    assert team.states() == []

    assert team.run().report.startswith("Opened")
    assert (team.tip(), team.states()) == (pushed, ["open"])


def test_a_lost_answer_opens_no_second_pull_request(team):
    team.forge.fail("POST", lambda request: team.forge.answer(request) and None)
    assert team.run().report.startswith("Updated")
    assert team.states() == ["open"]


def test_two_bots_at_once_leave_one_pull_request(team):
    both_have_fetched = threading.Barrier(2)
    waiting = [True, True]

    def sync(root, paths, commits):
        if waiting and waiting.pop():
            both_have_fetched.wait(timeout=60)
        return team.sync(root, paths, commits)

    with ThreadPoolExecutor() as pool:
        for run in [pool.submit(team.run, sync=sync) for _ in range(2)]:
            run.result()

    assert (team.states(), team.changed()) == (["open"], ["shop/BUILD"])
    assert team.tip() in team.forge.pulls[0].body


def meanwhile(team, event):
    """A sync during whose first run `event` happens."""
    events = [event]

    def sync(root, paths, commits):
        if events:
            events.pop()()
        return team.sync(root, paths, commits)

    return sync


def test_a_slow_bot_does_not_undo_a_newer_ones_work(one_team):
    def newer_bot():
        one_team.push({"shop/lib.py": "import newer\n"})
        one_team.run()

    assert one_team.run(sync=meanwhile(one_team, newer_bot)).report.startswith("Up to date")
    assert git(one_team.forge.bare, "show", f"{one_team.branch}:shop/BUILD") == "import newer"


@pytest.mark.parametrize("source", ["import more\n", "\n"], ids=["updating", "closing"])
def test_a_commit_pushed_during_the_run_survives(one_team, source):
    team = one_team
    team.run()
    team.push({"shop/lib.py": source})

    outcome = team.run(sync=meanwhile(team, lambda: team.push({"NOTES": ""}, team.branch)))

    assert "a person has committed" in outcome.report
    assert (team.tip(), team.states()) == (git(team.desk, "rev-parse", "HEAD"), ["open"])


def test_a_refusal_names_the_permission(team, pauses):
    team.forge.fail("POST", Reply(403, {"message": "Forbidden"}))
    needed = {"github": "pull-requests: write", "gitlab": "scope `api`"}[team.forge.name]
    with pytest.raises(BuildgenError, match=needed):
        team.run()
    assert pauses == []


def test_a_refused_push_names_the_permission(team):
    def read_only(request):
        return Reply(403) if "receive" in request.query["service"] else team.forge.answer(request)

    team.forge.fail("GET", read_only, times=20, path=f"/{REPO}")
    needed = {"github": "contents: write", "gitlab": "write_repository"}[team.forge.name]
    with pytest.raises(BuildgenError, match=needed):
        team.run(remote=f"{team.forge.url}/{REPO}.git")


def test_git_tries_again_too(one_team, pauses):
    one_team.forge.fail("GET", Reply(503), times=2, path=f"/{REPO}")
    assert one_team.run(remote=f"{one_team.forge.url}/{REPO}.git").report.startswith("Opened")
    assert pauses == [1, 2]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(200, b"<html>Sign in"), "does not answer in JSON"),
        (Reply(200, {"version": 1}), "does not answer as github does"),
        (Reply(404, {"message": "Not Found"}), "Check --api-url and --repo"),
        (Reply(401, {"message": "Bad credentials"}), "wrong or has expired"),
    ],
)
def test_a_wrong_server_or_token_is_explained(one_team, reply, message):
    one_team.forge.fail("GET", reply)
    with pytest.raises(BuildgenError, match=message):
        one_team.run()
    assert one_team.tip() == ""


def test_a_bad_proxy_setting_is_explained(one_team, monkeypatch):
    monkeypatch.setenv("https_proxy", "pigeon://127.0.0.1")
    with pytest.raises(BuildgenError, match="bad proxy"):
        one_team.run(api_url=one_team.forge.api_url.replace("http:", "https:"))
