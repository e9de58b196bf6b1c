from tally import words


def test_count():
    assert words.count("one two") == 2
