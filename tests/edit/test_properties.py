from hypothesis import given, settings, strategies
from support.edit_cases import buildified
from support.edit_scenarios import evaluate, scenario

from buildgen._edit.apply import apply_edits

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=250)
scenarios = strategies.randoms(use_true_random=True).map(scenario)


@seeded
@given(scenarios)
def test_edits_change_what_was_planned_and_nothing_else(planned):
    edited = apply_edits(planned.text, planned.edits)
    assert evaluate(edited) == (planned.rules, planned.exports)
    assert [comment for comment in planned.comments if comment not in edited] == []
    assert edited.count(b"\r\n") in (0, edited.count(b"\n"))
    assert edited.endswith(b"\n") == planned.text.endswith(b"\n")


def test_what_buildifier_left_alone_it_leaves_alone(tmp_path):
    drawn = []

    @seeded
    @given(scenarios)
    def draw(planned):
        drawn.append(planned)

    draw()
    # Some layouts take buildifier two passes to settle, and a few never do.
    texts = buildified(buildified([planned.text for planned in drawn], tmp_path), tmp_path)
    edited = [
        apply_edits(text, planned.edits)
        for planned, text, again in zip(drawn, texts, buildified(texts, tmp_path), strict=True)
        if text == again
    ]
    assert len(edited) > 0.9 * len(drawn)
    for ours, theirs in zip(edited, buildified(edited, tmp_path), strict=True):
        assert ours.decode() == theirs.decode()
