"""Which deleted file has become which new one."""

from buildgen._history.moves import find_moves

LICENCE = b"# Copyright.\n# All rights reserved.\n# See LICENSE.\n"


def lines(word, count):
    return b"".join(f"{word}_{number} = 1\n".encode() for number in range(count))


def test_a_file_that_is_half_the_same_has_moved():
    added = {"b/y.py": lines("x", 5) + lines("y", 5), "b/z.py": lines("x", 4)}
    assert find_moves({"a/x.py": lines("x", 10)}, added) == {"a/x.py": "b/y.py"}


def test_less_is_enough_under_the_same_name():
    deleted, edited = {"a/x.py": lines("x", 10)}, lines("x", 3) + lines("y", 7)
    assert find_moves(deleted, {"b/x.py": edited}) == {"a/x.py": "b/x.py"}
    assert find_moves(deleted, {"b/y.py": edited}) == {}


def test_what_any_file_has_makes_no_move():
    usual = LICENCE + b"import os\nimport sys\nif __name__ == '__main__':\n    main()\n"
    assert find_moves({"x.py": usual + b"x = 1\n"}, {"y.py": usual + b"y = 2\n"}) == {}


def test_line_ends_and_a_byte_order_mark_do_not_matter():
    saved = b"\xef\xbb\xbf" + lines("x", 1).replace(b"\n", b"\r\n")
    assert find_moves({"x.py": lines("x", 1)}, {"y.py": saved}) == {"x.py": "y.py"}


def test_of_equal_files_the_path_decides_or_none_is_taken():
    same = lines("x", 3)
    assert find_moves({"a/x.py": same}, {"b/x.py": same, "b/y.py": same}) == {"a/x.py": "b/x.py"}
    assert find_moves({"a/x.py": same}, {"b/y.py": same, "b/z.py": same}) == {}


def test_empty_files_and_build_files_go_with_their_folder():
    files = {"x.py": lines("x", 3), "__init__.py": LICENCE, "BUILD": b"", "sub/__init__.py": b""}
    deleted = {f"a/{name}": text for name, text in files.items()}
    added = {f"c/b/{name}": text for name, text in files.items()} | {"d/__init__.py": LICENCE}
    assert find_moves(deleted, added) == {f"a/{name}": f"c/b/{name}" for name in files}
