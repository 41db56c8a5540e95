import pytest
from hypothesis import given
from hypothesis import strategies as st

from teiten.config.merging import YOURS, merged


@pytest.mark.parametrize(
    ("yours", "theirs", "both"),
    [
        ("A b c", "a B c", "A B c"),
        ("a b c y", "a b c t", "a b c t y"),
        ("a c", "a b c t", "a c t"),
        ("a B c", "a B C", "a B C"),
        ("a y b c", "a B c", "a y B c"),
        ("a Y c", "a T c", "a <<<<<<<_yours Y ======= T >>>>>>>_theirs c"),
        ("a c", "a T c", "a <<<<<<<_yours ======= T >>>>>>>_theirs c"),
    ],
)
def test_edits_are_joined_or_both_shown(yours, theirs, both):
    texts = (text.replace(" ", "\n") for text in ("a b c", yours, theirs))
    assert merged(*texts).splitlines() == [line.replace("_", " ") for line in both.split()]


EDITS = st.lists(st.sampled_from(["keep", "keep", "drop", "change", "add"]), min_size=8, max_size=8)


@given(EDITS, EDITS)
def test_no_line_that_either_wrote_is_lost(mine, other):
    def edited(edits, who):
        made = (
            {"keep": [f"{n}"], "drop": [], "change": [f"{who}{n}"], "add": [f"{n}", f"{who}{n}"]}[one]
            for n, one in enumerate(edits)
        )
        return [line for lines in made for line in lines]

    yours, theirs, base = edited(mine, "y"), edited(other, "t"), list(map(str, range(8)))
    result = merged(*map("\n".join, (base, yours, theirs))).splitlines()
    assert {*yours, *theirs} - set(base) <= set(result) and set(yours) & set(theirs) <= set(result)
    assert YOURS in result or set(result) & set(base) == set(yours) & set(theirs)
    assert merged(*map("\n".join, (base, yours, base))).splitlines() == yours
