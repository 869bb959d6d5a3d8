"""Which earlier row of a table a row continues."""

from pathlib import Path

import pytest

from khive_desktop.packs.desktop.duplicates.doubts import doubted_pairs
from tests.packs.client import Client, pick
from tests.packs.desktop.reports import fates

AWKWARD = Path(__file__).parents[3] / "awkward"
STEADY = "1,Ana Ruiz,Lima,1990,baker\n2,Tom Weber,Graz,1985,pilot\n3,Li Na,Xian,1979,nurse\n"
HEADER = "id,name,city,born,job\n"


def renames(report):
    return [pick(each, "from", "to") for each in report.get("renames", ())]


def doubts(report):
    return [pick(each, "name", "may_be") for each in report.get("doubts", ())]


def by_id(kg, *fields):
    return {e["id"]: (e["name"], *(e["properties"].get(name) for name in fields)) for e in kg.items("entity")}


@pytest.mark.parametrize("saved_as", ["people.csv", "people (1).csv"])
def test_a_renumbered_table_changes_nothing_but_ids(kg, take, saved_as):
    first, second = ((AWKWARD / "renumbered" / each / "people.csv").read_text() for each in ("first", "second"))
    take(first, "people.csv")
    before = by_id(kg, "city")
    report = take(second, saved_as)
    assert (fates(report)[0], renames(report), doubts(report)) == ({"added": 1, "updated": 1, "unchanged": 3}, [], [])
    assert before.items() < by_id(kg, "city").items()
    assert [kg.get(id=name)["properties"]["source_id"] for name in ("Eva Diaz", "Per Lind")] == ["4", "5"]
    assert fates(take(second, saved_as))[0] == {"unchanged": 5}
    # Who was dropped is still known.
    assert (fates(take(first, saved_as))[0], len(kg.names())) == ({"updated": 1, "unchanged": 4}, 6)


@pytest.mark.parametrize("saved_as", ["table.csv", "other.csv"])
def test_a_row_put_in_at_the_top_moves_every_id_and_no_record(kg, take, saved_as):
    take(HEADER + STEADY)
    before = by_id(kg, "city")
    shifted = "".join(f"{int(line[0]) + 1}{line[1:]}" for line in STEADY.splitlines(keepends=True))
    assert fates(take(HEADER + "1,Ivy,Rome,2001,cook\n" + shifted, saved_as))[0] == {"added": 1, "updated": 3}
    assert before.items() < by_id(kg, "city").items()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Eva Daiz,Vigo,1970,vet", "Eva Diaz,Vigo,1970,vet"),
        ("Eva Daiz,Vigo,1970,vet", "Eva Diaz,Porto,1970,vet"),
        ("Eva Daiz,,,", "Eva Diaz,,,"),
        ("E. Diaz,Vigo,,", "Eva Diaz,Vigo,,"),
        ('"Diaz, Eva",,,', "Eva Diaz,,,"),
        ("Bob Hale,,,", "Robert Hale,,,"),
        ("EVA DIAZ,,,", "Eva Díaz,,,"),
        ("Diaz,Vigo,,", "Eva Diaz,Vigo,,"),
        ("Eva Diaz,Vigo,1970,vet", "Eva Lind,Vigo,1970,vet"),
        ("Robert Hale,Vigo,,", "Robert Hale Jr.,Vigo,,"),
        ("Facebook,Menlo Park,2004-02-04,network", "Meta,Menlo Park,2004-02-04,network"),
        (",Vigo,1970,vet", "Eva Diaz,Vigo,1970,vet"),
    ],
)
def test_a_corrected_name_follows_and_is_listed(kg, take, old, new):
    take(f"{HEADER}{STEADY}4,{old}\n")
    before = by_id(kg)
    report = take(f"{HEADER}{STEADY}4,{new}\n")
    [(entity_id, (name,))] = by_id(kg).items() - before.items()
    assert (renames(report), name) == ([(before[entity_id][0], name)], new.partition(",")[0])
    assert pick(report["renames"][0], "line") == (5,)


@pytest.mark.parametrize(
    ("old", "new", "is_doubted"),
    [
        ("Hal,Oslo,1950,cook", "Ivy,Rome,2001,vet", False),
        ("Hal,,,", "Ivy,,,", True),
        ("Hal,Oslo,,", "Ivy,Oslo,,", True),
        ("Maria Soto,Oslo,,", "Mario Soto,Oslo,,", True),
        ("Eva Soto,Oslo,,", "Per Soto,Oslo,,", True),
        ("Jon Soto,Oslo,1950,cook", "John Soto,Rome,2001,vet", False),
        ("John Soto,Oslo,1950,cook", "John Soto,Rome,2001,vet", True),
        ("Issue 3 16,,,", "Issue 316,,,", False),
        ("GPT-3,Oslo,,", "GPT-4,Oslo,,", False),
        ("王小明,Oslo,1950,", "李华,Rome,1960,", False),
    ],
)
def test_another_thing_under_an_old_id_is_another_record(kg, take, old, new, is_doubted):
    take(f"{HEADER}{STEADY}4,{old}\n")
    before = kg.items("entity")
    report = take(f"{HEADER}{STEADY}4,{new}\n")
    assert (fates(report)[0], kg.items("entity")[1:]) == ({"added": 1, "unchanged": 3}, before)
    assert doubts(report) == ([(new.partition(",")[0], old.partition(",")[0])] if is_doubted else [])
    assert fates(take(f"{HEADER}{STEADY}4,{new}\n"))[0] == {"unchanged": 4}


def test_a_name_is_corrected_while_its_row_is_renumbered(kg, take):
    take(HEADER + STEADY)
    report = take(HEADER + "1,Tom Webber,Graz,1985,pilot\n2,Li Na,Xian,1979,nurse\n")
    assert (renames(report), kg.names()) == ([("Tom Weber", "Tom Webber")], ["Ana Ruiz", "Li Na", "Tom Webber"])


def test_a_name_is_corrected_in_a_table_without_ids(kg, take):
    take("name,city\nAna Ruiz,Lima\nTom Webber,Graz\n")
    assert renames(take("name,city\nTom Weber,Graz\nAna Ruiz,Lima\n")) == [("Tom Webber", "Tom Weber")]


def test_a_name_that_the_user_gave_first_is_no_other_record(kg, take):
    take(f"{HEADER}{STEADY}4,Twitter,,,\n")
    kg.update(id="Twitter", name="X")
    assert "added" not in fates(take(f"{HEADER}{STEADY}4,X,,,\n"))[0]


@pytest.mark.parametrize("header", ["id,name,city", "no,name,city"])
def test_namesakes_keep_their_records_when_they_change_places(kg, take, header):
    options = {"ignore_columns": ["no"]} if header.startswith("no") else {}
    take(f"{header}\n1,Wang,Xian\n2,Wang,Graz\n3,Wang,Lima\n", **options)
    before = by_id(kg, "city")
    take(f"{header}\n1,Wang,Lima\n2,Wang,Xian\n3,Wang,Oslo\n", **options)
    assert (before.items() < by_id(kg, "city").items(), len(kg.names())) == (True, 4)


def test_rows_that_differ_only_in_id_go_by_their_order_or_else_are_in_doubt(kg, take):
    take("id,name\n1,Ana\n2,Wang\n3,Wang\n4,Tom\n")
    wangs = {e["properties"]["source_id"]: e["id"] for e in kg.items("entity") if e["name"] == "Wang"}
    take("id,name\n1,Wang\n2,Wang\n3,Tom\n")
    assert [kg.get(id=wangs[old])["properties"]["source_id"] for old in "23"] == ["1", "2"]
    assert doubts(take("id,name\n1,Wang\n2,Tom\n")) == [("Wang", "Wang")]


def test_names_that_differ_only_in_case_or_punctuation_keep_their_records(kg, take):
    take("id,name\n1,Ada\n2,ADA\n3,A '98\n4,A 98\n")
    before = by_id(kg)
    assert (fates(take("id,name\n1,ADA\n2,Ada\n3,A 98\n4,A '98\n"))[0], by_id(kg)) == ({"updated": 4}, before)


def test_a_strong_identifier_outweighs_both_id_and_name(kg, take):
    one, two, three = (f"0000-0002-1825-009{n}" for n in range(3))
    take(f"id,name,ORCID\n1,Ana Ruiz,{one}\n2,Wei Wang,{two}\n")
    report = take(f"id,name,ORCID\n2,Wei Wang,{three}\n1,Noor Haddad,https://orcid.org/{one}\n")
    assert (renames(report), kg.names()) == ([("Ana Ruiz", "Noor Haddad")], ["Noor Haddad", "Wei Wang", "Wei Wang"])


def test_columns_that_change_in_every_row_say_nothing_against_one(kg, take):
    def table(n):
        return "id,name,x,y,rank\n" + "".join(
            f"{i},{name},{i}.{n},{n}.{i},{i * n}\n" for i, name in enumerate("ABC", 1)
        )

    take(table(2))
    assert fates(take(table(7)))[0] == {"updated": 3}


def test_rows_without_names_go_by_their_content(kg, take):
    take("id,depth,site\n1,10,north\n2,20,south\n3,30,east\n")
    before = {e["id"]: e["properties"]["site"] for e in kg.items("entity")}
    assert fates(take("id,depth,site\n1,20,south\n2,30,east\n"))[0] == {"updated": 2}
    assert {e["id"]: e["properties"]["site"] for e in kg.items("entity")} == before


@pytest.mark.parametrize("saved_as", ["table.csv", "other.csv"])
def test_unrelated_tables_and_rows_of_one_file_are_not_joined_for_being_alike(kg, take, saved_as):
    take("id,name,venue\na1,Joins,VLDB\na2,Indexes,VLDB\na3,Views,ICDE\na4,Views,ICDE\n")
    take("id,name,venue\n71,Joins,Very Large Data Bases\n72,Indexes,Very Large Data Bases\n73,Views,ICDE\n", saved_as)
    assert sorted(e["properties"]["source_id"] for e in kg.items("entity")) == [
        "71",
        "72",
        "73",
        "a1",
        "a2",
        "a3",
        "a4",
    ]


def test_one_name_in_common_does_not_join_two_tables_saved_at_one_path(kg, take):
    take("name,city\nAna,Lima\nTom,Graz\nLi,Xian\n")
    assert fates(take("name,city\nPer,Lund\nEva,Vigo\nAna,Oslo\n"))[0] == {"added": 3}


def test_edges_go_with_their_rows_through_a_renumbering(kg, tmp_path):
    nodes, edges = tmp_path / "nodes.csv", tmp_path / "edges.csv"
    for listed, linked in (("1,Hal\n2,Ivy\n3,Joe", "1,2\n2,3"), ("1,Ivy\n2,Joe\n3,Kim", "1,2\n2,3")):
        nodes.write_text(f"id,name\n{listed}\n")
        edges.write_text(f"source,target\n{linked}\n")
        report = kg.take(nodes, edges)
    assert fates(report)[1] == {"added": 1, "unchanged": 1}
    assert [(a, b) for a, _, b in kg.triples()] == [("Hal", "Ivy"), ("Ivy", "Joe"), ("Joe", "Kim")]


def test_undo_takes_a_renumbering_back_whole(kg, take):
    take("id,name\n1,Hal\n2,Ivy\n")
    before = kg.contents()
    take("id,name\n1,Ivy\n2,Joe\n")
    kg.undo()
    assert kg.contents() == before


def test_public_tables_of_the_same_papers_stay_apart_at_one_path(kg, data, tmp_path):
    for name in ("DBLP2.csv", "ACM.csv"):
        (tmp_path / "export.csv").write_bytes((data / "duplicates" / "dblp-acm" / name).read_bytes())
        report = kg.take(tmp_path / "export.csv")
    assert fates(report)[0] == {"added": 2294}


def test_what_is_in_doubt_is_offered_as_a_duplicate_until_the_user_decides(kg, take):
    def offered():
        groups = kg("desktop.duplicates")["groups"]
        return [([member["name"] for member in group["members"]], group["certain"]) for group in groups]

    take("id,name\n1,Ada\n2,Twitter\n")
    take("id,name\n1,Ada\n2,X\n")
    assert offered() == [(["Twitter", "X"], False)]
    ids = [kg.get(id=name)["id"] for name in ("Twitter", "X")]
    kg("desktop.not_duplicates", ids=ids)
    assert offered() == []
    kg.undo()
    kg.merge(into_id=ids[0], from_id=ids[1], force=True)
    assert (offered(), fates(take("id,name\n1,Ada\n2,X\n"))[0]) == ([], {"unchanged": 2})


def test_a_complete_export_carries_doubts_and_displaced_rows(kg, take, tmp_path):
    take("id,name\n1,Ada\n2,Twitter\n")
    take("id,name\n1,Ada\n2,X\n")
    kg("desktop.export", path=str(tmp_path / "all.zip"))
    with Client() as other:
        other.take(tmp_path / "all.zip")
        assert len(other.read(doubted_pairs)) == 1
        assert fates(other.take(tmp_path / "table.csv"))[0] == {"unchanged": 2}


def test_a_list_of_bare_names_may_get_ids_of_another_form(kg, take):
    take("id,name\n1,Hal\n2,Ivy\n3,Jon\n")
    before = by_id(kg)
    take("id,name\nn0,Hal\nn1,Ivy\nn2,Jon\n")
    assert by_id(kg) == before
