"""Fuzzes the scanner: nothing raises, and on valid Python the skim equals the reference.

pip install atheris
python tests/fuzz/fuzz_scanner.py CORPUS_FOLDER -max_total_time=600 -max_len=400
"""

import sys

import atheris

with atheris.instrument_imports(include=["buildgen"]):
    from buildgen._python import audit, reference, skim, syntax, text
    from buildgen._python.source import Problem


def check(data):
    options = {"is_package": len(data) % 3 == 0, "loaders": ("Lazy",)}
    quick = skim.scan(data, **options)
    audit.audit(data)
    # libcst takes some text that Python does not, so Python says what is valid.
    decoded, problem = text.decode(data)
    if problem or isinstance(syntax.parse(text.unix_lines(decoded)), Problem):
        return
    assert quick.problem is None, quick
    exact = reference.scan(data, **options)
    assert exact.problem or quick == exact, (quick, exact)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
