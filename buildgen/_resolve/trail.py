"""What the plan for one target has read of others, so that a change to those has it made again."""

from collections.abc import Iterable

from msgspec import Struct

WORKSPACE = ""
"""The reader for steps that are about no one target. Only a whole plan redoes those."""

_MOST_KEYS = 1000


def users_of(name: str) -> str:
    """The key for who depends on a label, or who imports a file."""
    return f"users of {name}"


def visibility_of(label: str) -> str:
    return f"visibility of {label}"


def comments_of(build_file: str) -> str:
    """The key for the strings in its comments."""
    return f"the comments of {build_file}"


def lookups_in(source: str) -> str:
    """The key for the files and the metadata that it asks for, whatever their lines."""
    return f"the lookups of {source}"


FRAMEWORK_USES = "uses of frameworks"


class Trail(Struct):
    """A reader is a label, or a source that stands for its owners.

    Code that looks at the imports, text, deps or visibility of anything but its own target must say
    so here, outside any cache. All else needs no note, as a change to it leads to a whole plan.
    """

    keys: dict[str, set[str]] = {}
    """For each reader, what it has read. A path stands for its text, and a label for the sources,
    rule and verdicts of its target. The other keys are those that this module makes."""
    transitive_readers: set[str] = set()
    """The readers that have asked which targets their deps lead to."""
    always_stale: set[str] = set()
    """The readers that any change may bear on."""

    def read(self, reader: str, keys: Iterable[str]) -> None:
        if WORKSPACE in self.always_stale:
            return
        held = self.keys.setdefault(reader, set())
        held.update(keys)
        if len(held) > _MOST_KEYS and reader != WORKSPACE:
            self.read_everything(reader)
            held.clear()

    def read_everything(self, reader: str = WORKSPACE) -> None:
        self.always_stale.add(reader)

    def readers_of(self, keys: set[str]) -> set[str]:
        return self.always_stale.union(
            x for x, held in self.keys.items() if not keys.isdisjoint(held)
        )

    def renewed(self, readers: set[str], fresh: "Trail") -> "Trail":
        """With what these readers have now read, in the place of what they had."""
        keys = {reader: held for reader, held in self.keys.items() if reader not in readers}
        keys |= {reader: held | keys.get(reader, set()) for reader, held in fresh.keys.items()}
        transitive_readers = self.transitive_readers - readers | fresh.transitive_readers
        return Trail(keys, transitive_readers, self.always_stale - readers | fresh.always_stale)
