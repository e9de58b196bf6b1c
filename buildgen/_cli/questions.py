"""The commands that answer questions. Each loads its stages only when it runs."""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from buildgen._cli.options import Command, Run, examples, reads_workspace
from buildgen._facts.survey import Survey
from buildgen._report.result import printable

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

_NO_ANSWER = 1
_PATH = click.Path(readable=False)


def _formats(*names: str) -> Callable[[Command], Command]:
    """Adds `--format` and `--json`, and passes the choice as `form`. The first is the default."""

    def decorate(command: Command) -> Command:
        choice = click.Choice([*names, "json"])

        @click.option("--format", "form", type=choice, default=names[0], show_default=True)
        @click.option("--json", "is_json", is_flag=True, help="Short for --format json.")
        @functools.wraps(command)
        def with_form(form: str, is_json: bool, **others: Any) -> None:
            command(form="json" if is_json else form, **others)

        return with_form

    return decorate


@click.command(
    epilog=examples(
        "buildgen explain //shop:cart",
        "buildgen explain :cart //billing:tax",
        "buildgen explain shop/cart.py --json",
    )
)
@click.argument("target", type=_PATH)
@click.argument("dep", type=_PATH, required=False)
@_formats("text")
@reads_workspace
def explain(run: Run, target: str, dep: str | None, form: str) -> None:
    """Show the imports and the policy behind each dep of TARGET.

    With DEP, show the shortest chain of deps that leads to it; the status is 1 if TARGET neither
    depends on it nor needs it. Each is a label, or a file that one target owns.
    """
    from buildgen._query import wording
    from buildgen._query.explain import Chain, explain_chain, explain_target
    from buildgen._query.naming import Naming

    with _indexed(run, with_change=True) as index:
        naming = Naming(index, Path.cwd())
        label = naming.target(target)
        other = naming.target(dep) if dep else None
        answer = explain_chain(index, label, other) if other else explain_target(index, label)
    if isinstance(answer, Chain):
        _print(answer, form, wording.chain_lines(answer))
        sys.exit(0 if answer.chain or answer.missing else _NO_ANSWER)
    _print(answer, form, wording.explanation_lines(answer))


@click.command(
    epilog=examples(
        "buildgen owner shop/cart.py", "buildgen owner shop.cart", "buildgen owner yaml"
    )
)
@click.argument("subject", metavar="FILE_OR_MODULE", type=_PATH)
@_formats("text")
@reads_workspace
def owner(run: Run, subject: str, form: str) -> None:
    """Print the targets that own a file or serve a module.

    A module means what an import of it in the current folder would. The status is 1 if there is
    no such target.
    """
    from buildgen._query.owner import find_owners

    with _indexed(run) as index:
        answer = find_owners(index, Path.cwd(), subject)
    _print(answer, form, [found.label for found in answer.owners])
    if not answer.owners:
        click.echo(printable(answer.note), err=True)
        sys.exit(_NO_ANSWER)


@click.command(
    epilog=examples(
        "buildgen affected shop/cart.py",
        "buildgen affected --since origin/main --tests | xargs -r bazel test",
    )
)
@click.argument("files", nargs=-1, type=_PATH)
@click.option("--since", metavar="REV", help="The files changed since the merge base with REV.")
@click.option("--tests", is_flag=True, help="Only tests, other than those tagged manual.")
@_formats("text")
@reads_workspace
def affected(run: Run, files: tuple[str, ...], since: str | None, tests: bool, form: str) -> None:
    """Print the targets that a change of FILES may affect.

    FILES may be folders, and may have been deleted. Only labels go to stdout; what buildgen cannot
    see goes to stderr.
    """
    from buildgen._query.affected import find_affected
    from buildgen._workspace.git import changes_since

    if not files and since is None:
        raise click.UsageError("Name the changed FILES, or give --since REV.")
    paths = run.paths(files)
    if since is not None:
        paths += changes_since(run.root, since).paths
    with run.working() as settings, Survey(run.root, settings) as survey:
        answer = find_affected(survey.facts, settings.stage, paths, only_tests=tests)
    _print(answer, form, answer.targets)
    for note in answer.notes:
        click.echo(printable(note), err=True)


@click.command(
    epilog=examples(
        "buildgen graph //shop:cart | dot -Tsvg > cart.svg",
        "buildgen graph shop --depth 1 --format mermaid",
        "buildgen graph --by package",
    )
)
@click.argument("starts", metavar="[PATHS_OR_TARGETS]...", nargs=-1, type=_PATH)
@click.option("--by", type=click.Choice(["target", "package"]), default="target", show_default=True)
@click.option("--depth", type=click.IntRange(0), help="Follow deps this many steps. Default: all.")
@_formats("dot", "mermaid")
@reads_workspace
def graph(run: Run, starts: tuple[str, ...], by: str, depth: int | None, form: str) -> None:
    """Draw Python targets and the deps that they declare."""
    from buildgen._query import drawing
    from buildgen._query.graph import package_graph, target_graph
    from buildgen._query.naming import Naming

    with _indexed(run) as index:
        naming = Naming(index, Path.cwd())
        named = [label for word in starts for label in naming.targets(word)]
        answer = target_graph(index, named or index.targets.by_label, depth)
    if by == "package":
        answer = package_graph(answer)
    _print(answer, form, drawing.mermaid(answer) if form == "mermaid" else drawing.dot(answer))


@click.command(epilog=examples("buildgen cycles", "buildgen cycles shop --json"))
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
@_formats("text")
@reads_workspace
def cycles(run: Run, paths: tuple[str, ...], form: str) -> None:
    """List import cycles, and the fewest lines that break each.

    Cycles among declared targets are listed too. PATHS keep those with a member there.
    """
    from buildgen._query.cycles import find_cycles
    from buildgen._query.wording import cycle_lines

    with _indexed(run) as index:
        answer = find_cycles(index, run.paths(paths))
    _print(answer, form, cycle_lines(answer))


@contextmanager
def _indexed(run: Run, *, with_change: bool = False) -> Iterator["Index"]:
    from dataclasses import replace

    from buildgen._history.reading import Span, read_change
    from buildgen._history.repository import Repository
    from buildgen._resolve.index import build_index

    with run.working() as settings, Survey(run.root, settings) as survey:
        index = build_index(survey.facts, settings.stage)
        if with_change:
            index = replace(
                index,
                change=read_change(
                    Repository(survey.root),
                    survey.tree,
                    survey.files,
                    Span(survey.head, survey.head),
                ),
            )
        settings.stage("answer")
        yield index


def _print(answer: NamedTuple, form: str, lines: Iterable[str]) -> None:
    from buildgen._query.wording import as_json

    if form == "json":
        click.echo(as_json(answer))
    else:
        click.echo("".join(f"{printable(line)}\n" for line in lines), nl=False)


QUESTIONS: list[click.Command] = [explain, owner, affected, graph, cycles]
