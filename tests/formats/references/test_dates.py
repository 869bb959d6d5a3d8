import pytest

from khive_desktop.formats.references.dates import date_of_parts, iso_text, parse_dates


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("2004/05/17/Spring", "2004-05-17"),
        ("2001///", "2001"),
        ("2020-00-00", "2020"),
        ("2019-04-28 10:11:12", "2019-04-28"),
        ("2018 Mar-Apr", "2018-03"),
        ("May 17, 2004", "2004-05-17"),
        ("5/17/2004", "2004-05-17"),
        ("03/04/2020", "2020"),
        ("2021-02-30", "2021-02"),
        ("2020-05/2020-06", "2020-05/2020-06"),
        ("1990–1995", "1990/1995"),
        ("-350", "-0350"),
        ("c. 1900", "1900"),
        ("in press", ""),
    ],
)
def test_a_date_says_no_more_than_is_certain(written, iso):
    assert iso_text(parse_dates(written)) == iso


@pytest.mark.parametrize(
    ("month", "iso"), [("3", "2022-03"), ("Sept.", "2022-09"), ("AUG 15", "2022-08-15"), ("Fall", "2022")]
)
def test_a_month_is_a_number_or_a_word(month, iso):
    assert iso_text(date_of_parts("2022", month)) == iso
