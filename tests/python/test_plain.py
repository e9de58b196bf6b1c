"""The quick reader of one-line imports gives what the walk over statements gives."""

import random

import pytest

from buildgen._python import skim, walk

LINES = [
    *("import a", "import a.b as c", "from a import b", "from . import b as c, d"),
    *("from ..a.b import c  # note", "from __future__ import annotations", "import a, b"),
    *(
        "from a import (b,\n c)",
        "from a import *",
        "import a; import b",
        "import a  # buildgen: ignore",
    ),
    *(
        "",
        "# import no",
        '"""Doc.\nimport no\n"""',
        'r"""\\""""',
        "x = 1",
        "def f():\n    import g",
    ),
    "if TYPE_CHECKING:\n    from t import u",
]


@pytest.mark.parametrize("is_package", [False, True])
def test_random_files_scan_alike_without_it(monkeypatch, is_package):
    chance = random.Random(0)
    files = [("\n".join(chance.choices(LINES, k=8)) + "\n").encode() for _ in range(300)]
    quick = [skim.scan(data, is_package=is_package) for data in files]
    for module in (skim, walk):
        monkeypatch.setattr(module, "read_plain_imports", lambda text, position, *_: position)
    assert quick == [skim.scan(data, is_package=is_package) for data in files]
    assert sum(len(source.imports) for source in quick) > 1000
