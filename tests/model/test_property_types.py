import random

import pytest

from khive_desktop.model.property_types import (
    TYPE_TITLES,
    described,
    inferred_type,
    misfit,
    ranks,
    read_as,
    shown_text,
    value_to_store,
)
from khive_desktop.model.readings import Date, as_address, as_boolean, as_date, as_list, as_number


def test_numbers_are_read_as_people_write_them():
    written = {
        "007": 7,
        " 42 ": 42,
        "+3": 3,
        "−5": -5,
        "１２": 12,
        ".5": 0.5,
        "5.": 5.0,
        "2e3": 2000.0,
        "12%": 12,
        "1,234": 1234,
        "1.234": 1.234,
        "0,125": 0.125,
        "1,5": 1.5,
        "1,234.5": 1234.5,
        "1.234,5": 1234.5,
        "1\u202f234": 1234,
        "1’234.50": 1234.5,
        "1.234.567": 1234567,
        "-$1,200": -1200,
        "3,50 €": 3.5,
        "9007199254740993": 9007199254740993,
        "9" * 20: 1e20,
    }
    assert {text: as_number(text) for text in written} == written
    for other in ("", ".", "-", "nan", "inf", "1e999", "1_000", "1,2,3", "12-14", "1.2.3", "0x10", "1 2", True, [1]):
        assert as_number(other) is None, other


def test_dates_are_read_as_people_write_them():
    day = Date(2018, 3, 25)
    for text in ("2018-03-25", "2018/3/25", "25.3.2018", "25/03/2018", "3/25/2018", "25 March 2018", "Mar. 25th, 2018"):
        assert as_date(text) == day, text
    written = {
        "2018": Date(2018),
        2018: Date(2018),
        "2018-00-00": Date(2018),
        "2018/2019": Date(2018),
        "-0350": Date(-350),
        "2018-03": Date(2018, 3),
        "March 2018": Date(2018, 3),
        "3/2018": Date(2018, 3),
        "2018年3月": Date(2018, 3),
        "2018-03-24T23:00:00-02:00": day._replace(second=3600),
        "3/25/2018 1:00 PM": day._replace(second=13 * 3600),
        "Sunday, 25 March 2018": day,
    }
    assert {text: as_date(text) for text in written} == written
    for other in ("2018-13", "2019-02-29", "in press", "12", "Mars 2018 mission", "13/14/2018", 20180, 0.5, True):
        assert as_date(other) is None, other


def test_a_day_in_doubt_counts_as_its_year_and_is_flagged():
    assert as_date("03/04/2018") == Date(2018)
    assert "either way round" in misfit("03/04/2018", "date")
    assert not misfit("03.04.2018", "date")


@pytest.mark.parametrize(
    ("column", "first", "is_flagged"),
    [
        (["1,250", "0,5", "12,75"], 1.25, False),
        (["1.250", "12,75"], 1250, False),
        (["1,250", "1.234.567"], 1.25, False),
        (["1,250", "0.5"], 1250, False),
        (["1,250", "1,234,567"], 1250, False),
        (["1,250", "0,5", "1,5", "2,5", "3,5", "4.5"], 1.25, False),
        ([1.234, "0,5"], 1.234, False),
        (["1.250", "2.375"], 1.25, False),
        (["$1,250", "$300"], 1250, False),
        (["1,250", "980"], 1250, True),
        (["1,250", "0,5", "0.5"], 1250, True),
        (["1.250", "0,5", "0.5"], 1.25, True),
        (["04.03.21", "01.12.99"], Date(2021, 3, 4), False),
        (["04.03.21", "12.25.20"], Date(2021, 4, 3), False),
        (["04/03/21", "25/12/20 9:30"], Date(2021, 3, 4), False),
        (["4/3/50", "12/25/49"], Date(1950, 4, 3), False),
        (["04-03-2021", "12-25-2020"], Date(2021, 4, 3), False),
        (["04.03.2021", "12/25/2020"], Date(2021, 3, 4), False),
        (["4-Mar-21", "Mar 5, 21"], Date(2021, 3, 4), False),
        (["04/03/21", "01/12/20"], Date(2021), True),
        (["04/03/21", "25/12/20", "12/25/20"], Date(2021), True),
    ],
)
def test_the_column_decides_what_can_be_read_in_two_ways(column, first, is_flagged):
    prop = described("seen", column)
    assert read_as(column[0], prop.type, prop.notation) == first
    assert bool(misfit(column[0], prop.type, prop.notation)) == is_flagged


def test_versions_are_not_taken_for_dates():
    assert described("release", ["1.2.10", "3.11.12"]).type == "text"
    assert described("date", ["1.2.10", "3.11.12"]).type == "date"


def test_a_year_ends_after_its_last_day():
    assert Date(2018).start <= Date(2018, 1, 1).start < Date(2018, 12, 31, 86_399).start < Date(2018).end
    assert Date(2018, 3).end == Date(2018, 3, 31).end == Date(2018, 4).start


def test_yes_and_no_and_lists():
    assert [as_boolean(each) for each in ("Yes", "FALSE", 1, "✓", "maybe", 2)] == [True, False, True, True, None, None]
    assert as_list("Lovelace, Ada; Babbage, Charles") == ["Lovelace, Ada", "Babbage, Charles"]
    assert as_list('a, "b, c"') == as_list(["a", "b, c"]) == ["a", "b, c"]


def test_only_what_is_safe_to_open_is_an_address():
    assert as_address("www.example.org/a") == "https://www.example.org/a"
    assert as_address("doi:10.1000/a#b") == "https://doi.org/10.1000/a%23b"
    assert as_address("ada@example.org") == "mailto:ada@example.org"
    for other in ("file:///tmp/a.desktop", "javascript:alert(1)", "/tmp/a", "mailto:a@example.org?attach=a", "http://"):
        assert as_address(other) is None, other


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("year", ["2018", 2019, "1999", "2001", "in press", ""], "date"),
        ("staff", ["2018", 2019, "1999"], "number"),
        ("when", ["2018", "2018-03", "March 2019"], "date"),
        ("zip", ["02134", "90210"], "text"),
        ("read", ["yes", "No", True], "boolean"),
        ("sex", ["F", "F", "F"], "choice"),
        ("status", ["open", "done"] * 3, "choice"),
        ("topics", [["a"], "b"], "list"),
        ("doi", ["10.1000/1", "https://example.org"], "address"),
        ("title", ["One", "2"], "text"),
        ("empty", [None, " "], "text"),
    ],
)
def test_a_type_is_inferred(name, values, expected):
    assert inferred_type(name, values) == expected


def test_choices_are_the_values_in_use():
    assert described("topics", [["b", "a"], "c; a"]).choices == ("a", "b", "c")


def test_misfits_and_then_the_empty_come_last_either_way():
    values = ["10", None, "n/a", 9, "009"]
    assert ranks(values, "number") == [1, 3, 2, 0, 0]
    assert ranks(values, "number", descending=True) == [0, 3, 2, 1, 1]


@pytest.mark.parametrize(
    ("text", "type_", "previous", "stored"),
    [
        ("007", "number", 7, "007"),
        ("8", "number", 7, 8),
        ("8", "number", "7", "8"),
        ("1.50", "number", None, "1.50"),
        ("9" * 20, "number", None, "9" * 20),
        ("8", "text", None, "8"),
        ("no", "boolean", True, False),
        ("no", "boolean", "Yes", "no"),
        ("a, b", "list", None, ["a", "b"]),
        ("a; b, c", "list", ["a"], ["a; b", "c"]),
        ("[1, 3]", "list", [1, 2], [1, 3]),
        ("true", None, None, True),
    ],
)
def test_typed_text_stays_as_it_was_written(text, type_, previous, stored):
    value = value_to_store(text, type_, previous)
    assert (value, type(value)) == (stored, type(stored))


def test_any_value_can_be_read_sorted_and_retyped_as_any_type():
    chance = random.Random(1)
    pieces = [*'0123456789-/.,:; eT%+²٣\r"', "2018", "March", "12:30", "\n", "http://"]
    values = ["".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in range(3000)]
    values += [None, True, 1e300, -(2**63), [], [None, [1]], {"a": 1}, "x" * 200_000]
    for type_ in TYPE_TITLES:
        assert len(ranks(values, type_)) == len(values)
        for value in values:
            assert read_as(value, type_) is not None or misfit(value, type_) or not shown_text(value).strip()
            assert value is None or value_to_store(shown_text(value, type_), type_, value) is value
