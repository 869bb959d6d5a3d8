import pytest
from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.gui.state.words import list_text, typed_list, typed_value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12", 12),
        ("true", True),
        ("[1,2]", [1, 2]),
        ("007", "007"),
        ("1.10", "1.10"),
        ("NaN", "NaN"),
        ("1e999", "1e999"),
    ],
)
def test_a_typed_value_is_text_unless_it_is_plainly_something_else(text, value):
    assert typed_value(text) == value


@given(st.lists(st.text('ab ,"é', min_size=1).map(str.strip).filter(bool), unique=True))
def test_a_list_reads_back_as_it_was_shown(items):
    assert typed_list(list_text(items)) == items
