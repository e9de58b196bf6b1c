"""Holds cached and watched results equal to uncached ones while one workspace changes."""

import difflib
import os
import pprint
import random
import shutil
from collections import Counter
from functools import partial

import pytest
from support.caching import age_all_files, change
from support.equality.changes import Changes
from support.equality.workspaces import LAYERS, features_of, random_workspace
from support.git import commit, new_repository
from support.workspace import Workspace

from buildgen._errors import BuildgenError
from buildgen._facts.survey import Settings
from buildgen._pipeline import Resident, Synced, check_workspace, sync_workspace

CACHED, UNCACHED = Settings(jobs=1), Settings(use_cache=False, jobs=1)


class Copy:
    """A checkout with a cache of its own."""

    def __init__(self, folder):
        self.root, self.cache = folder / "workspace", folder / "cache"
        self.cache.mkdir(parents=True)

    def write(self, contents):
        encoded = {path: text if text is None else text.encode() for path, text in contents.items()}
        change(Workspace(self.root), encoded)

    def read(self):
        found = {}
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = set(subfolders) - {".git"}
            for path in (self.root / folder / name for name in names):
                found[path.relative_to(self.root).as_posix()] = path.read_bytes().decode()
        return found

    def outcome(self, run):
        """What `run` returns, or why it could not run."""
        os.environ["BUILDGEN_CACHE_DIR"] = str(self.cache)
        try:
            return run()
        except BuildgenError as error:
            return str(error).replace(str(self.root), "")


class Trial:
    """All that happens follows from the seed. `seen` counts it, and `log` tells it."""

    def __init__(self, folder, seed):
        self.seed, self.step, self.log = seed, 0, []
        self.seen, self.results = Counter(), set()
        self._folder, self._chance = folder, random.Random(seed)
        self._files = random_workspace(self._chance, features_of(seed))
        self._on_disk, self._touched, self._cycles = {}, set(), set()
        self._leaves_drift = False
        self._cached, self._watched = Copy(folder / "cached"), Copy(folder / "watched")
        self._has_git = seed % 2 == 0
        self._settings, self._stage = CACHED._replace(stage=self._note_stage), ""
        self._paths = self._some_paths(8) if self._one_in(10) else []

    def run(self, count):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("BUILDGEN_CACHE_DIR", str(self._cached.cache))
            if not self._one_in(4):
                age_all_files(patch)
            self._start()
            first = ["move_file"] if self._has_git and self._one_in(2) else []
            changes = Changes(self._chance, self._files, features_of(self.seed), first)
            try:
                while self.step < count:
                    for _ in range(self._chance.choice([1] * 8 + [2, 4])):
                        self.step += 1
                        self.seen[kind := changes.make()] += 1
                        self._save(f"{self.step}: {kind}")
                    self._follow_up()
            except Exception as error:
                error.add_note(self._story())
                raise
        return self

    def _note_stage(self, name):
        has_given_up = name.startswith(("start over", "read BUILD")) or name == "plan"
        self.seen["partial plans"] += self._stage == "plan what has changed" and not has_given_up
        self.seen["whole plans"] += name == "plan"
        self._stage = name

    def _one_in(self, count):
        return self._chance.randrange(count) == 0

    def _some_paths(self, count):
        tops = {path.partition("/")[0] for path in self._files if "/" in path}
        return self._chance.sample(sorted({*tops, *(f"{x}/a.py" for x in LAYERS)}), count)

    def _start(self):
        self._save("start")
        self._start_watching()
        self._sync(self._paths)
        for copy in (self._cached, self._watched) if self._has_git else ():
            new_repository(copy.root, {})

    def _start_watching(self):
        start = partial(Resident, self._watched.root, self._paths, self._settings)
        self._resident, self._is_new = self._watched.outcome(start), True

    def _save(self, title):
        old, new = self._on_disk, self._files
        changed = {x: new.get(x) for x in sorted({*old, *new}) if old.get(x) != new.get(x)}
        self.log.append(title + "".join(_diff(old.get(x), new.get(x), x) for x in changed))
        for copy in self._cached, self._watched:
            copy.write(changed)
        self._touched.update(changed)
        self._on_disk = dict(new)

    def _follow_up(self):
        if self._has_git and self._one_in(15):
            self._commit()  # before the sync, which then lacks the change as evidence
        if self._one_in(30):
            self._check_out_afresh()
        if self._one_in(30):
            self.log.append("restart watching")
            self._start_watching()
        if self._one_in(8):
            since = self._chance.choice(["HEAD", None]) if self._has_git else None
            paths = [] if since else self._some_paths(2)
            self._chance.choice([self._check, self._sync, self._preview])(paths, since)
        self._leaves_drift = self._one_in(2 if self._leaves_drift else 8)
        if self._leaves_drift:
            self._chance.choice([self._check, self._check, self._preview])(self._paths)
            return
        if self._one_in(5):
            self._check(self._paths)
        if self._sync(self._paths) and not self._one_in(5):
            self._chance.choice([self._check, self._check, self._sync])(self._paths)
        if self._has_git and self._one_in(8):
            self._commit()

    def _commit(self):
        self.log.append("commit")
        for copy in self._cached, self._watched:
            commit(copy.root, {})
        if self._one_in(2):
            shutil.rmtree(self._folder / "saved", ignore_errors=True)
            shutil.copytree(self._cached.cache, self._folder / "saved")

    def _check_out_afresh(self):
        """As CI does: in another folder, with the cache of this or an earlier commit."""
        self.log.append("fresh checkout")
        old, saved = self._cached, self._folder / "saved"
        self._cached = Copy(self._folder / f"cached-{self.step}")
        shutil.copytree(old.root, self._cached.root, copy_function=shutil.copy)
        cache = saved if saved.exists() and self._one_in(2) else old.cache
        shutil.copytree(cache, self._cached.cache, dirs_exist_ok=True)
        shutil.rmtree(old.root.parent)

    def _agreed(self, function, paths, since, **options):
        """The outcome of a run, once it is known to be the same with the cache as without."""
        self.log.append(f"{function.__name__} {paths=} {since=} {options}")
        run = partial(function, self._cached.root, paths, since)
        dry = {"dry_run": True} if function is sync_workspace else {}
        expected = self._cached.outcome(partial(run, UNCACHED, **dry))
        compare("cached", expected, self._cached.outcome(partial(run, self._settings, **options)))
        if isinstance(expected, str):
            self.seen["could not run"] += 1
        elif (paths, since) == (self._paths, None):
            self._tally(getattr(expected, "findings", expected))
        return expected

    def _check(self, paths, since=None):
        self._agreed(check_workspace, paths, since)

    def _preview(self, paths, since=None):
        self._agreed(sync_workspace, paths, since, dry_run=True)

    def _sync(self, paths, since=None):
        """Returns what it wrote."""
        expected = self._agreed(sync_workspace, paths, since)
        rewrites = expected.rewrites if isinstance(expected, Synced) else ()
        written = {x.path: x.new if x.new is None else x.new.decode() for x in rewrites}
        if (paths, since) == (self._paths, None):
            touched = None if self._is_new or self._one_in(30) else sorted(self._touched)
            self.log.append(f"Resident.sync {touched=}")
            self._touched, self._is_new = set(), False
            watched = self._watched.outcome(partial(self._resident.sync, touched))
            compare("watched", expected, watched)
            if self._one_in(2):
                self._watched.outcome(partial(self._resident.get_ready, list(written)))
        else:
            self._watched.write(written)
        for path, text in written.items():
            self.log[-1] += _diff(self._files.pop(path, None), text, path)
            self._files.update({} if text is None else {path: text})
        self._touched.update(written)
        self._on_disk = dict(self._files)
        compare("cached files", self._files, self._cached.read())
        compare("watched files", self._files, self._watched.read())
        return written

    def _tally(self, findings):
        cycles = {(x.target, x.subject) for x in findings if x.code in ("cycle", "lazy-cycle")}
        self.seen["cycle closed"] += bool(cycles - self._cycles)
        self.seen["cycle opened"] += bool(self._cycles - cycles)
        self.seen.update({"result", *(x.code for x in findings)})
        self.seen["result without drift"] += not any(x.is_drift for x in findings)
        self.results.add(tuple(findings))
        self._cycles = cycles

    def _story(self):
        heading = f"Seed {self.seed}, step {self.step}, with {', '.join(features_of(self.seed))}."
        return "\n".join([heading, *self.log[1:][-12:]])


def _diff(old, new, name):
    lines = [(text or "").splitlines() for text in (old, new)]
    changed = [*difflib.unified_diff(*lines, n=1, lineterm="")][2:]
    return f"\n    {name}" + "".join(f"\n        {line}" for line in changed)


def compare(name, expected, found):
    if found != expected:
        texts = (pprint.pformat(_spelled_out(x), width=160) for x in (expected, found))
        raise AssertionError("The results differ:" + _diff(*texts, f"- uncached, + {name}"))


def _spelled_out(value):
    """pprint would put a named tuple on one line, and break bytes at any place."""
    if isinstance(value, bytes):
        return value.decode().splitlines(keepends=True)
    return [*map(_spelled_out, value)] if isinstance(value, tuple | list) else value
