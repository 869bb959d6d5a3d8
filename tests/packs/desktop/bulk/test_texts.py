import pytest

from khive_desktop.model.letter_case import in_case
from tests.packs.client import pick


def rows(kg, *values):
    return [kg.entity(f"Row {n}", properties={"x": value, "other": 1}) for n, value in enumerate(values)]


def column(kg, ids, name="x"):
    return [kg.get(id=each)["properties"].get(name) for each in ids]


def test_replacing(kg):
    ids = rows(kg, "a.b A.B axb", 2018, ["a.b", "c", "d"], "a.b", {"a.b": "a.b"})
    kg("desktop.replace_text", ids=ids, column="x", find="a.b", replacement=r"$1\n")
    assert column(kg, ids)[0] == r"$1\n $1\n axb"
    kg.undo()
    kg("desktop.replace_text", ids=ids, column="x", find="a.b", whole_cell=True, match_case=True)
    assert column(kg, ids) == ["a.b A.B axb", 2018, ["c", "d"], None, {"a.b": "a.b"}]
    kg("desktop.replace_text", ids=ids, column="x", find=r"^20(\d\d)|^d$", replacement="19$1", regex=True)
    assert column(kg, ids)[1:3] == [1918, ["c", "19"]]
    kg("desktop.replace_text", ids=ids, column="name", find=r"(?<w>\w+) (\d)", replacement=r"\$\2 ${w}", regex=True)
    assert kg.get(id="Row 1")["name"] == "$1 Row"


@pytest.mark.parametrize(
    ("find", "replacement", "field", "words"),
    [
        ("(a|aa)+$", "", "find", "was stopped"),
        ("(a", "", "find", "no regular expression"),
        ("((a{999}){999}){999}", "", "find", "repeats"),
        ("(" * 900 + ")" * 900, "", "find", "cannot be used"),
        ("a", "$2", "replacement", "does not fit"),
        ("a", "\\", "replacement", "does not fit"),
    ],
    ids=range(6),
)
def test_a_bad_or_runaway_pattern_changes_nothing(kg, monkeypatch, find, replacement, field, words):
    monkeypatch.setattr("khive_desktop.packs.desktop.bulk.patterns._SECONDS", 0.1)
    ids = rows(kg, "a", "a" * 80 + "!")
    error = kg.refused("desktop.replace_text", ids=ids, column="x", find=find, replacement=replacement, regex=True)
    assert error.details["field"] == field
    assert words in error.reason


def test_tidying_names_and_tags_leaves_no_aliases_or_repeats(kg):
    entity = kg.entity("the  origin\u00a0of DNA ", tags=["Ecology", " ecology"], description="One.\n\nTwo.  ")
    for name, case in (("name", "title"), ("tags", "lower"), ("description", None)):
        kg("desktop.tidy_text", ids=[entity], column=name, case=case)
    found = pick(kg.get(id=entity), "name", "tags", "aliases", "description")
    assert found == ("The Origin of DNA", ["ecology"], [], "One.\n\nTwo.")


def test_cases():
    assert in_case("DARWIN'S FINCHES: A STUDY", "title") == "Darwin's Finches: A Study"
    assert in_case("On A Role Of mRNA In Series B", "sentence") == "On a role of mRNA in series B"


def test_splitting(kg):
    ids = rows(kg, "Oslo, Norway, Europe", "Rome", ["a, b", "c"], "Bern, CH")
    kg.update(id=ids[3], properties={"country": "Switzerland"})
    report = kg("desktop.split_cells", ids=ids, column="x", separator=",", into=["city", "country"])
    assert pick(report, "changed", "refused") == (2, 2)
    assert column(kg, ids, "city") == ["Oslo", "Rome", None, None]
    assert column(kg, ids, "country") == ["Norway, Europe", None, None, "Switzerland"]
    kg("desktop.split_cells", ids=ids, column="x", separator="(,|N)", regex=True)
    assert column(kg, ids)[:3] == [["Oslo", "orway", "Europe"], ["Rome"], ["a", "b", "c"]]
    assert kg.refused("desktop.split_cells", ids=ids, column="name", separator=" ").details["field"] == "into"
