from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.search.passages import MAX_CHARACTERS, passages


def test_a_short_text_is_one_passage_under_its_title():
    assert passages("Moon", "It raises the tide.") == [(0, "Moon\nIt raises the tide.")]
    assert passages("Moon", "") == passages("", "Moon") == [(0, "Moon")]


def test_a_long_text_is_cut_between_sentences_up_to_the_limit():
    cut = passages("Moon", "It raises the tide. " * 20_000)
    assert all(text.startswith("Moon\nIt") and text.endswith("tide.") for _, text in cut)
    assert MAX_CHARACTERS - 2000 < cut[-1].start < MAX_CHARACTERS


@given(st.text(alphabet="ab. \n潮。", min_size=1, max_size=30), st.integers(1, 400))
def test_no_text_is_lost_or_repeated(piece, times):
    body = piece * times
    cut = passages("", body)
    assert "".join("".join(text for _, text in cut).split()) == "".join(body.split())
    assert max(len(text.encode()) for _, text in cut) < 1600
