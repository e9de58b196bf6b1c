"""Changes the files of a workspace at random, as people would."""

import re
from collections import defaultdict
from functools import partial

from support.equality.parts import FORMS, PLAIN
from support.equality.switches import (
    Block,
    Entry,
    Swap,
    blocks,
    build_files,
    calls,
    entries,
    joined,
    set_entries,
)
from support.equality.workspaces import (
    BZL_FILES,
    LAYERS,
    LOCKS,
    POLICIES,
    folders_of,
    is_about_deps,
    switches_of,
)

_IMPORTS = [re.compile(re.escape(form).replace(r"\{\}", r"([\w.]+)")) for form in FORMS.values()]
# Kinds of change are drawn like cards, so that even a short run meets the rare ones.
_DECK = {
    # These touch only imports, lines, deps and visibility.
    "flip_switch": 28,
    "turn_feature_on": 6,
    "reset_feature": 6,
    "add_import": 6,
    "remove_import": 6,
    "move_import": 2,
    "reword_import": 6,
    "close_cycle": 4,
    "shift_lines": 4,
    "edit_body": 2,
    "add_dep": 4,
    "delete_entry": 4,
    "add_visibility": 2,
    "mark_entry": 4,
    "move_dep_to_pyi_deps": 2,
    # These call for a whole plan, as do the repairs that follow some of them.
    "move_file": 4,
    "add_or_delete_file": 1,
    "change_setting": 3,
    "change_rule": 1,
    "change_kind_or_name": 1,
    "upset": 1,
}


def _module(path):
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _imported(block):
    return next((found[1] for form in _IMPORTS if (found := form.fullmatch(block))), None)


def _height(path):
    """Imports that only lead down close no cycle."""
    return {"core": 0, "lib": 1, "app": 3}.get(path.partition("/")[0], 2), path


class Changes:
    """Changes `files` in place. What does lasting harm is taken back a few changes later."""

    def __init__(self, chance, files, features, first=()):
        """The `first` kinds of change come before any are drawn."""
        self._chance, self._pick, self._files = chance, chance.choice, files
        self._features, self._feature = features, features[0]
        own = [x for name in features for x in switches_of(name) if not is_about_deps(x)]
        self._settings = [x for x in (POLICIES, BZL_FILES, LOCKS, own) if x]
        self._deck, self._count, self._repairs = list(first), 0, defaultdict(list)
        self._first = self._earlier = dict(files)

    def make(self):
        """Makes one change, and returns its kind."""
        self._count += 1
        before = dict(self._files)
        for repair in self._repairs.pop(self._count, ()):
            repair()
        kind = "repair"
        while self._files == before:
            if not self._deck:
                self._deck = [name for name, count in _DECK.items() for _ in range(count)]
                self._chance.shuffle(self._deck)
            getattr(self, kind := self._deck.pop())()
        return kind

    def _soon(self, repair, most=6):
        self._repairs[self._count + self._chance.randint(1, most)].append(repair)

    def _flip(self, switch, back_within=0):
        was_on = switch.is_on(self._files)
        switch.turn(self._files, not was_on)
        if back_within:
            self._soon(partial(switch.turn, self._files, was_on), back_within)

    def _sources(self):
        paths = (x for x in self._files if x.endswith(".py") and not x.endswith("pytest_main.py"))
        return sorted(paths, key=_height)

    def _imports(self):
        found = (Block(path, x) for path in self._sources() for x in blocks(self._files[path]))
        return [block for block in found if _imported(block.text)]

    def _labels(self):
        packages = sorted(build_files(self._files).items())
        rules = ((x, *item) for x, path in packages for item in calls(self._files[path]).items())
        return [f"//{x}:{name}" for x, name, held in rules if held.keys() & {"srcs", "deps"}]

    def _any_entry(self):
        """A label, one of its lists, and an element of that."""
        labels = self._labels()
        while True:
            label, attr = self._pick(labels), self._pick(["deps", "deps", "pyi_deps", "visibility"])
            if held := entries(self._files, label, attr):
                return label, attr, held, self._pick([*held])

    def _import_of(self, module):
        return self._pick([FORMS["plain"], self._pick([*FORMS.values()])]).format(module)

    def _switches(self):
        """Often those of the last feature, so that one change builds on another."""
        self._feature = self._pick([self._feature, self._pick(self._features)])
        return [*filter(is_about_deps, switches_of(self._feature))]

    def flip_switch(self):
        self._flip(self._pick(self._switches()))

    def turn_feature_on(self):
        for switch in self._switches():
            switch.turn(self._files, True)

    def reset_feature(self):
        """This also takes back the targets and deps that syncs have added for good."""
        paths = (x for x in self._first if x.startswith(folders_of(self._feature)))
        self._files.update({x: self._first[x] for x in paths if x in self._files})

    def add_import(self):
        *lower, path = (sources := self._sources())[: self._chance.randint(1, len(sources))]
        module = self._pick([*map(_module, lower), "six", "yaml", "os", "absent"])
        self._flip(Block(path, self._import_of(module)), back_within=4 * (module == "absent"))

    def remove_import(self):
        self._flip(block := self._pick(self._imports()))
        return block

    def move_import(self):
        block = self.remove_import()
        higher = [x for x in self._sources() if _height(x) >= _height(block.path)]
        Block(self._pick(higher), block.text).turn(self._files, True)

    def reword_import(self):
        path, text = self.remove_import()
        Block(path, self._pick([*FORMS.values()]).format(_imported(text))).turn(self._files, True)

    def close_cycle(self):
        paths = {_module(path): path for path in self._sources()}
        edges = [(x.path, paths.get(_imported(x.text))) for x in self._imports()]
        first, last = self._pick([edge for edge in edges if edge[1]])
        while self._chance.random() < 0.5:
            last = self._pick([to for path, to in edges if path == last and to] or [last])
        self._flip(Block(last, self._import_of(_module(first))), back_within=8)

    def shift_lines(self):
        for path in self._chance.sample([*self._sources(), *build_files(self._files).values()], 3):
            first, _, rest = (text := self._files[path]).partition("\n\n")
            if path.endswith(".py") and self._chance.random() < 0.3:
                self._files[path] = joined(blocks(text)[::-1])
            elif rest.startswith("# A note."):
                self._files[path] = text.replace("# A note.\n\n", "")
            elif rest:
                self._files[path] = f"{first}\n\n# A note.\n\n{rest}"

    def edit_body(self):
        """A string that names a module keeps a dep on it."""
        path, text = self._pick(self._imports())
        self._flip(Block(path, self._pick(["Y = 2", f"NAME = '{_imported(text)}'"])))
        if self._chance.random() < 0.3:
            self._flip(Block(path, f"# buildgen: dep {self._pick(self._labels())}"), back_within=6)

    def add_dep(self):
        labels = self._labels()
        dep = self._pick([*labels, "@pypi//six", "@pypi//pyyaml", "//core:gone"])
        self._flip(Entry(self._pick(labels), dep), back_within=self._pick([0, 8]))

    def delete_entry(self):
        label, attr, held, element = self._any_entry()
        del held[element]
        set_entries(self._files, label, attr, held)
        if attr == "visibility":
            self._soon(partial(Entry(label, element.strip('"'), attr).turn, self._files, True))

    def add_visibility(self):
        viewers = self._pick([*(f"//{x}:__pkg__" for x in LAYERS), "//:__subpackages__"])
        self._flip(Entry(self._pick(self._labels()), viewers, "visibility"), back_within=6)

    def mark_entry(self):
        label, attr, held, element = self._any_entry()
        held[element] = "" if held[element] else self._pick(["  # keep", "  # keep", "  # a note"])
        set_entries(self._files, label, attr, held)

    def move_file(self):
        """A file or a folder. The switches know only its old place, so it mostly moves back."""
        old, home = self._pick(self._sources()), self._pick(self._sources()).rpartition("/")[0]
        new = f"{self._pick([home, home, 'fresh'])}/moved{self._count}.py"
        if self._chance.random() < 0.2 and not old.startswith(LAYERS):
            old, new = old.rpartition("/")[0], f"moved{self._count}"
        self._move(old, new, follow=self._chance.random() < 0.8)
        self._soon(partial(self._move, new, old, follow=True), 12)

    def _move(self, old, new, follow):
        for path in [x for x in self._files if f"{x}/".startswith(f"{old}/")]:
            self._files[new + path.removeprefix(old)] = self._files.pop(path)
        name = re.compile(rf"(?<![\w.]){re.escape(_module(old))}\b")
        for path in self._sources() if follow and not old.endswith("__init__.py") else ():
            self._files[path] = name.sub(_module(new), self._files[path])

    def add_or_delete_file(self):
        path = self._pick(self._sources())
        if self._chance.random() < 0.6:
            new = f"{path.rpartition('/')[0]}/new{self._count}.py"
            self._files[new] = f"{PLAIN}\n{self._import_of(_module(path))}\n"
        else:
            self._soon(partial(self._files.setdefault, path, self._files.pop(path)))

    def change_setting(self):
        self._flip(self._pick(self._pick(self._settings)), back_within=10)

    def change_rule(self):
        attr, value = self._pick(
            [("tags", "keep_dep"), ("tags", "avoid_dep"), ("imports", "."), ("data", "//core:a")]
        )
        self._flip(Entry(self._pick(self._labels()), value, attr), back_within=10)

    def move_dep_to_pyi_deps(self):
        label = self._pick(self._labels())
        for text in list(entries(self._files, label, "deps"))[:1]:
            for attr in "deps", "pyi_deps":
                self._flip(Entry(label, text.strip('"'), attr), back_within=6)

    def change_kind_or_name(self):
        package, _, name = self._pick(self._labels())[2:].partition(":")
        call = '{}(\n    name = "{}",'.format
        other = self._pick([call("filegroup", name), call("py_library", f"{name}_x")])
        self._flip(Swap(build_files(self._files)[package], other, call("py_library", name)), 3)

    def upset(self):
        """Breaks a file, or puts all files back as a switch of branches would."""
        if self._repairs or self._chance.random() < 0.5:
            path = self._pick(sorted(self._files))
            self._flip(Block(path, "<<<<<<< HEAD"), back_within=2)
        else:
            earlier, self._earlier = self._earlier, dict(self._files)
            self._files.clear()
            self._files.update(earlier)
