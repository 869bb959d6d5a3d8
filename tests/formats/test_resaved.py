import pytest

from khive_desktop.formats.tables.resaved import is_resaved, typed_like


@pytest.mark.parametrize(
    ("value", "resaved", "edited"),
    [
        (1234567890123, "1.23457E+12", "1234567890120"),
        (1234567890123456789, "1234567890123460000", "1234567890123456788"),
        (0.000123456789, "0,000123457", "0.0001"),
        (1200, "1,200", "1,201"),
        (1200.5, "1.200,50", "1.200"),
        (1200, "1\u202f200", "1 300"),
        ("2020-01-02", "43832", "43833"),
        ("a b", "a\xa0b", "ab"),
        (2.0, "2", "3"),
        (1e-20, "1.00E-20", "1.00E-21"),
        (1.5, "01. Mai", "1.05"),
        (3.14, "Mrz 14", "3,15"),
        (12.5, "12.05.2026", "125"),
        (1.234567, "1.234.567", "1234567"),
        (False, "FAUX", "VRAI"),
        ("2020-01-02", "02-Jan-20", "02-Feb-20"),
        ("2020-01-02", "2020/1/2", "2020/1/3"),
        ("2020/01/02", "1/2/2020", "1/2/2021"),
        ("2020-01", "2020-01-01", "2020-01-02"),
        ("2020-01-02 00:30", "1/2/20 12:30 AM", "1/2/20 12:30 PM"),
        ("one\ntwo ", "one\r\ntwo", "one two"),
        ("Łódź 😀", "?ód? ??", "Lodz 😀"),
        pytest.param("x" * 40_000, "x" * 32_767, "x" * 100, id="long"),
    ],
)
def test_what_a_spreadsheet_does_is_told_from_an_edit(value, resaved, edited):
    assert [is_resaved(cell, value, is_unicode=True) for cell in (resaved, edited, None)] == [True, False, False]


def test_an_old_encoding_may_have_changed_only_the_letters_that_it_lacks_or_that_were_guessed():
    cells = ("Lódz", "Łуdź", "Lodz")
    assert [is_resaved(cell, "Łódź", is_unicode=False) for cell in cells] == [True, True, False]


@pytest.mark.parametrize(
    ("cell", "example", "value"),
    [
        ("2", 1, 2),
        ("2,5", 1, 2.5),
        ("2", 0.5, 2.0),
        ("2", "1", "2"),
        ("1,250", 900, 1250),
        ("1,250", 0.5, 1.25),
        ("n/a", 1, "n/a"),
        ("1e999", 1, "1e999"),
    ],
)
def test_an_edited_cell_takes_its_columns_type(cell, example, value):
    assert repr(typed_like(cell, example)) == repr(value)
