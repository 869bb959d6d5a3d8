"""Edges whose nodes came earlier, or are missing."""

from pathlib import Path

import pytest

from khive_desktop.packs.desktop.transfer.importing.problems import problem_lines
from tests.packs.desktop.reports import fates

AWKWARD = Path(__file__).parents[2] / "awkward"
PEOPLE = "id,name\n0,Ana Ruiz\n1,Tom Weber\n2,Li Na\n"
PLANETS = "id,name\n0,Mercury\n1,Venus\n2,Earth\n"
CHAIN = "source,target\n0,1\n1,2\n"
JOINED = [("Ana Ruiz", "Tom Weber"), ("Tom Weber", "Li Na")]


@pytest.fixture
def take(kg, tmp_path):
    def run(options=None, **texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.csv").write_text(text, "utf-8")
        return kg.take(*(tmp_path / f"{name}.csv" for name in texts), **options or {})

    return run


def pairs(kg):
    return sorted((source, target) for source, _, target in kg.triples())


def test_edges_find_the_nodes_of_an_earlier_import_by_their_ids(kg):
    kg.take(AWKWARD / "one-by-one" / "nodes.csv")
    report = kg.take(AWKWARD / "one-by-one" / "edges.csv")
    assert (fates(report), pairs(kg), len(kg.names())) == (({"unchanged": 3}, {"added": 2}), JOINED, 3)
    assert report["earlier_imports"][0]["title"].startswith("nodes.csv of 2")
    before = kg.contents()
    kg.take(AWKWARD / "one-by-one" / "edges.csv")
    assert kg.contents() == before
    assert fates(kg.take(AWKWARD / "one-by-one")) == ({"unchanged": 3}, {"unchanged": 2})


def test_where_several_imports_have_the_ids_it_asks(kg, take, tmp_path):
    take(people=PEOPLE), take(planets=PLANETS)
    (tmp_path / "edges.csv").write_text(CHAIN)
    question = kg.refused("desktop.import", paths=[str(tmp_path / "edges.csv")])
    planets, people = question.details["imports"]
    assert ("0 is Ana Ruiz" in people["title"], "planets.csv" in planets["title"], pairs(kg)) == (True, True, [])
    for answer, expected in [
        (str(tmp_path / "people.csv"), JOINED),
        (planets["id"], [("Mercury", "Venus"), ("Venus", "Earth")]),
        ("none", [("0", "1"), ("1", "2")]),
    ]:
        take({"ends_from": [answer]}, edges=CHAIN)
        assert pairs(kg) == expected
        kg.undo()
    assert (
        "no earlier import" in kg.refused("desktop.import", paths=[str(tmp_path / "edges.csv")], ends_from=["x"]).reason
    )


def test_an_import_that_was_undone_or_is_of_another_namespace_or_has_few_of_the_ids_is_no_rival(kg, take):
    take({"namespace": "lab"}, planets=PLANETS), take(few="id,name\n0,Pluto\n"), take(planets=PLANETS)
    kg.undo()
    take(people=PEOPLE), take(edges=CHAIN)
    assert pairs(kg) == JOINED


def test_the_two_ends_may_come_from_two_imports_and_ids_keep_their_case(kg, take):
    take(people="id,name\npa,Ana\npA,Tom\n"), take(films="id,name\nf1,Moss\n")
    take(roles="source,target\npa,f1\npA,f1\n")
    assert pairs(kg) == [("Ana", "Moss"), ("Tom", "Moss")]


def test_ids_follow_a_renumbering_a_merge_and_a_deletion(kg, take):
    people = "id,name,born\n{},Ana Ruiz,1970\n{},Tom Weber,1980\n{},Li Na,1990\n3,N. Li,\n4,Gone,\n".format
    take(people=people(0, 1, 2)), take(edges="source,target\n0,1\n"), take(people=people(1, 2, 0))
    kg.merge(into_id=kg.get(id="Li Na")["id"], from_id=kg.get(id="N. Li")["id"], force=True)
    kg.delete(id="Gone")
    report = take(edges="source,target\n0,1\n2,3\n2,4\n2,9\n")
    assert pairs(kg) == sorted([*JOINED, ("Li Na", "Ana Ruiz")])
    assert ["deleted" in each["reason"] for each in report["problems"]] == [True, False]


def test_two_lists_of_edges_between_the_same_nodes_lose_nothing(kg, take):
    take(people=PEOPLE), take(friends="source,target,type\n0,1,friend\n"), take(work="source,target,type\n0,1,boss\n")
    assert [edge["own_relation"] for edge in kg.items("edge")] == ["boss", "friend"]


def test_ids_that_only_happen_to_be_an_earlier_imports_are_offered_and_not_taken(kg, take):
    numbers = "source,target\n" + "".join(f"{n},{n + 1}\n" for n in range(9))
    take(first=CHAIN), take(people=PEOPLE)
    for files in ({"numbers": numbers}, {"first": CHAIN}, {"moons": "id\n7", "slip": "from,to\n7,1"}):
        assert [each["is_used"] for each in take(**files)["earlier_imports"]] == [False]
    assert not {name for pair in pairs(kg) for name in pair} & {"Ana Ruiz", "Tom Weber", "Li Na"}


TYPOS = "source,target\nAna Riuz,2\nana riuz,1\n1,Nobody\n0,2\n"


@pytest.mark.parametrize("is_one_by_one", [False, True])
def test_missing_ends_are_left_out_created_or_matched(kg, take, is_one_by_one):
    files = {"edges": TYPOS} if is_one_by_one else {"people": PEOPLE, "edges": TYPOS}
    if is_one_by_one:
        take(people=PEOPLE)
    assert take({"dry_run": True}, **files)["missing_ends"]["listed"] == [
        {"end": "Ana Riuz", "rows": 2, "choice": "skip", "nearest": "Ana Ruiz"},
        {"end": "Nobody", "rows": 1, "choice": "skip", "nearest": None},
    ]
    assert fates(take({"missing_ends": "nearest", "dry_run": True}, **files))[1] == {
        "added": 2,
        "folded": 1,
        "skipped": 1,
    }
    take({"missing_ends": "create", "ends": {"Ana Riuz": "nearest"}}, **files)
    assert pairs(kg) == [("Ana Ruiz", "Li Na"), ("Ana Ruiz", "Tom Weber"), ("Tom Weber", "Nobody")]
    # The answers are remembered.
    assert fates(take(**files))[1] == {"unchanged": 4}


def test_an_id_that_pandas_wrote_with_a_point_is_found(kg, take):
    take(people=PEOPLE, edges="source,target\n0,1.0\n1,2.0\n")
    assert pairs(kg) == JOINED


def test_no_name_is_nearest_if_its_numbers_differ_or_two_are_as_near(take):
    nodes = "name\nAvengers 12\nMaria Berg\nMario Berg\nHub\n"
    report = take({"missing_ends": "nearest"}, nodes=nodes, edges="source,target\nAvengers 13,Hub\nMarie Berg,Hub")
    assert fates(report)[1] == {"skipped": 2}


def test_marvels_typo_is_said_once_and_matched(kg, data):
    folder = data / "graphs" / "marvel"
    report = kg.take(folder, dry_run=True)
    [line] = problem_lines(report["problems"], "{}:{}".format, of_a_kind=5)
    assert line.endswith("'SPIDER-MAN / PETER PARKER' (1,577 rows)")
    assert fates(kg.take(folder, missing_ends="nearest")) == ({"added": 19_090}, {"added": 96_104})


def test_problems_that_differ_only_in_a_value_are_counted_together(take):
    loops = "".join(f"n{n},n{n}\n" for n in range(30))
    report = take(edges=f"source,target\n{loops}a,\nb,\n")
    assert problem_lines(report["problems"], lambda file, line: str(line), of_a_kind=1) == [
        "32: the row has no target (also line 33)",
        "2: 'n0' is linked to itself, which only an own relation can be",
        "… and 29 more rows of this kind",
    ]


def test_a_matrix_makes_all_its_names_even_those_without_edges(kg, take):
    assert fates(kg.take(AWKWARD / "matrix.csv")) == ({"added": 3}, {"added": 2})
    assert kg.items("edge")[0]["metadata"] == {"directed": False, "originals": [{"weight": 2}]}
    take(people=PEOPLE, matrix=",0,1,Eva\n0,0,1,0\n1,1,0,0\nEva,0,0,0\n")
    assert (("Ana Ruiz", "Tom Weber") in pairs(kg), "Eva" in kg.names()) == (True, True)


def test_a_folder_without_markdown_gives_its_tables_graphs_and_bibliographies(kg, tmp_path):
    files = {
        "a/nodes.csv": PEOPLE,
        "a/edges.csv": CHAIN,
        "b/nodes.csv": PLANETS,
        "b/edges.csv": "source,target\n0,2\n",
        "library.bib": "@book{a, title={Moss}}",
        "README.txt": "These files were made in May.",
        "photo.jpg": "",
        "~$open.xlsx": "",
        ".git/hidden.csv": "name\nHidden",
    }
    for name, text in files.items():
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).write_text(text)
    [warning] = kg.take(tmp_path / "data")["warnings"]
    assert warning.startswith("Passed over: README.txt")
    assert (len(kg.names()), pairs(kg)) == (7, sorted([*JOINED, ("Mercury", "Earth")]))
    assert [step["name"] for step in kg.history()["steps"]] == ["Import data"]
    (tmp_path / "data" / "b" / "Note.md").write_text("Text")
    assert "Markdown folder by itself" in kg.refused("desktop.import", paths=[str(tmp_path / "data")]).reason


def test_ids_that_pandas_wrote_with_a_point_find_an_earlier_import(kg, take):
    take(people=PEOPLE)
    take(edges="source,target\n0,1.0\n1,2.0\n")
    assert (pairs(kg), len(kg.names())) == (JOINED, 3)
