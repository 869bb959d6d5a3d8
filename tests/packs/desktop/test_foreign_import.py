"""Graphs, bibliographies and records on their way into the store, and the user's mapping of them."""

import json

import pytest

from tests.formats.test_workbook import workbook
from tests.packs.client import pick
from tests.packs.desktop.reports import fates

PAPER = "@article{{{key}, title = {{{title}}}, author = {{{authors}}}, doi = {{{doi}}}}}\n"


def paper(key="t50", title="Computing", authors="Turing, Alan", doi="10.1000/A"):
    return PAPER.format(key=key, title=title, authors=authors, doi=doi)


def graphml(names, edges, edgedefault="directed"):
    nodes = "".join(f'<node id="n{n}"><data key="name">{name}</data></node>' for n, name in enumerate(names))
    links = "".join(f'<edge source="n{source}" target="n{target}"/>' for source, target in edges)
    return f'<graphml><graph edgedefault="{edgedefault}">{nodes}{links}</graph></graphml>'


def memory(*observations):
    records = [
        {"type": "entity", "name": "Ada", "entityType": "person", "observations": observations},
        {"type": "entity", "name": "ADA", "entityType": "language", "observations": []},
        {"type": "relation", "from": "ADA", "to": "Ada", "relationType": "named_after"},
    ]
    return "\n".join(map(json.dumps, records))


@pytest.fixture
def take(kg, tmp_path):
    """`take(a_bib=text)` imports a.bib."""

    def run(options=None, verb="desktop.import", **contents):
        paths = [tmp_path / ".".join(name.rsplit("_", 1)) for name in contents]
        for path, content in zip(paths, contents.values(), strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return kg(verb, paths=list(map(str, paths)), **options or {})

    return run


def authors_of(kg, title):
    edges = kg.items("edge", source_id=kg.get(id=title)["id"])
    return [kg.get(id=e["target_id"])["name"] for e in sorted(edges, key=lambda e: e["metadata"]["position"])]


def test_two_graphs_that_both_count_from_n0_keep_their_own_edges(kg, take):
    take(a_graphml=graphml("AB", [(0, 1)]), b_graphml=graphml("CD", [(1, 0)]), c_graphml=graphml("AE", [(0, 1)]))
    assert kg.triples() == [("A", "links_to", "B"), ("A", "links_to", "E"), ("D", "links_to", "C")]


def test_undirected_edges_fold_whichever_way_they_are_written(kg, take):
    assert fates(take(a_graphml=graphml("AB", [(0, 1), (1, 0)], "undirected")))[1] == {"added": 1, "folded": 1}
    assert fates(take(a_graphml=graphml("AB", [(1, 0), (1, 0)], "undirected")))[1] == {"unchanged": 1, "folded": 1}
    assert fates(take(b_csv="Source,Target,Type\nC,D,Undirected\nD,C,Undirected"))[1] == {"added": 1, "folded": 1}


def test_what_a_file_says_of_its_graph_becomes_one_note(kg, take):
    text = graphml("A", []).replace("</graph>", '<data key="licence">CC0</data></graph>')
    assert take(a_graphml=text)["also_added"] == {"notes": 1}
    take(a_graphml=text)
    assert [pick(note, "name", "content") for note in kg.items("note")] == [("About a.graphml", "licence: CC0")]


def test_a_workbooks_sheets_refer_to_each_other_and_one_of_other_things_is_passed_over(kg, take):
    book = workbook(about=[["Made in May"]], links=[["from", "to"], [1, 2]], nodes=[["id", "name"], [1, "A"], [2, "B"]])
    [warning] = take(a_xlsx=book)["warnings"]
    assert (warning.startswith("a.xlsx (about) was passed over"), kg.triples()) == (True, [("A", "links_to", "B")])


def test_a_memory_file_gives_entities_edges_and_a_note_for_each_observation(kg, take):
    report = take(memory_jsonl=memory("Likes tea"))
    assert (fates(report), report["also_added"]) == (({"added": 2}, {"added": 1}), {"notes": 1})
    assert kg.triples() == [("?", "annotates", "Ada"), ("ADA", "links_to", "Ada")]
    kg.delete(id=kg.ids("note")[0])
    assert fates(take(memory_jsonl=memory("Likes tea", "Wrote notes")))[0] == {"updated": 1, "unchanged": 1}
    assert [pick(note, "kind", "content") for note in kg.items("note")] == [("observation", "Wrote notes")]
    kg.undo()
    assert kg.items("note") == []


def test_a_paper_has_its_key_its_doi_and_its_authors_in_order(kg, take):
    report = take(a_bib=paper(authors="Zuse, K. and Ada Lovelace") + paper("b", "Other", "Lovelace, Ada", ""))
    assert fates(report) == ({"added": 4}, {"added": 3})
    stored = kg.get(id="Computing")
    assert pick(stored, "kind", "entity_type") == ("document", "paper")
    assert pick(stored["properties"], "citation_key", "doi", "source_id") == ("t50", "10.1000/a", "t50")
    assert (authors_of(kg, "Computing"), kg.get(id="K. Zuse")["kind"]) == (["K. Zuse", "Ada Lovelace"], "person")
    assert {relation for _, relation, _ in kg.triples()} == {"introduced_by"}


def test_another_library_shares_papers_by_doi_or_by_key_and_title_and_people_by_spelling(kg, take):
    turing = kg.entity("Alan Turing", "person")
    take(a_bib=paper() + paper("b", "B", doi="") + paper("c", "C", doi=""))
    author = [{"given": "Alan", "family": "Turing"}]
    items = [{"id": "other", "title": "COMPUTING", "DOI": "10.1000/a", "page": "1"}, {"id": "b", "title": "b"}]
    items += [{"id": key, "title": f"Another {key}"} for key in "cde"]
    take(b_json=json.dumps([item | {"author": author} for item in items]))
    assert kg.names() == ["Alan Turing", "Another c", "Another d", "Another e", "B", "C", "Computing"]
    assert pick(kg.get(id="@other")["properties"], "citation_key", "page") == ("t50", "1")
    assert [edge["target_id"] for edge in kg.items("edge")] == [turing] * 6


def test_an_entry_that_two_libraries_share_keeps_its_authors_order(kg, take):
    entry = paper(authors="B and A")
    assert fates(take(a_bib=entry, b_bib=entry)) == ({"added": 3, "folded": 3}, {"added": 2, "folded": 2})
    assert authors_of(kg, "Computing") == ["B", "A"]


def test_a_later_export_corrects_a_papers_key_title_and_authors(kg, take):
    others = paper("b", "B", "B", "") + paper("c", "C", "B", "")
    take(a_bib=paper(authors="Turing, Alna and B and Kept") + others)
    kg.update(id=kg.items("edge", target_id=kg.get(id="Kept")["id"])[0]["id"], weight=0.5)
    take(later_bib=paper("turing1950", "Computing Machinery", "B and Turing, Alan") + others)
    assert kg.get(id="Computing")["properties"]["citation_key"] == "turing1950"
    assert (authors_of(kg, "Computing Machinery"), len(kg.items("document"))) == (["B", "Alan Turing", "Kept"], 3)


def test_an_author_that_another_library_still_gives_stays(kg, take):
    take(a_bib=paper(authors="A and B"))
    take(b_bib=paper("other", authors="A and B"))
    take(a_bib=paper(authors="A"))
    assert authors_of(kg, "Computing") == ["A", "B"]


def test_merged_spellings_stay_merged_in_any_library(kg, take):
    library = paper() + paper("b", "B", "Turing, A. M.", "")
    take(a_bib=library)
    kg.merge(into_id=kg.get(id="Alan Turing")["id"], from_id=kg.get(id="A. M. Turing")["id"], force=True)
    take(a_bib=library, b_bib=paper("c", "C", "A. M. Turing", ""))
    assert (kg.names(), authors_of(kg, "C")) == (["Alan Turing", "B", "C", "Computing"], ["Alan Turing"])


def test_pages_that_cite_a_paper_link_up_in_the_same_step(kg, take, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / "By key.md").write_text("See [@t50].")
    (vault / "By DOI.md").write_text("---\ndoi: 10.1000/A\n---\n")
    kg("desktop.import_folder", path=str(vault))
    before = kg.contents()
    take(a_bib=paper())
    assert {source for source, _, target in kg.triples() if target == "Computing"} == {"By key", "By DOI"}
    kg.undo()
    assert kg.contents() == before


HEROES = {
    "n_csv": "name,type\nThor,hero\nHulk,hero\nShield,team",
    "e_csv": "from,to,type\nThor,Shield,in\nThor,Hulk,in\nHulk,Shield,",
}
MAPPED = {"kinds": {"HERO": "person", "team": "org"}, "relations": {"in": "part_of", "": "owns"}}


def test_the_user_maps_kinds_and_relations_and_the_files_words_are_kept(kg, take):
    take(MAPPED, **HEROES)
    assert pick(kg.get(id="Thor"), "kind", "tags") == ("person", ["hero"])
    assert kg.triples() == [("Hulk", "owns", "Shield"), ("Thor", "links_to", "Hulk"), ("Thor", "part_of", "Shield")]
    assert kg.items("edge", relations=["part_of"])[0]["metadata"] == {"labels": ["in"]}


@pytest.mark.parametrize("options", [(MAPPED, {}), ({}, MAPPED)])
def test_the_same_files_under_another_mapping_add_nothing(take, options):
    take(options[0], **HEROES)
    assert fates(take(options[1], **HEROES)) == ({"unchanged": 3}, {"unchanged": 3})


@pytest.mark.parametrize(
    "options", [{"kinds": {"a": "planet"}}, {"relations": {"a": "likes"}}, {"columns": {"a": "x"}}]
)
def test_a_mapping_to_a_word_that_we_lack_is_refused(kg, tmp_path, options):
    (tmp_path / "a.csv").write_text("name\nA")
    assert kg.refused("desktop.import", paths=[str(tmp_path / "a.csv")], **options).code == "invalid_input"


def test_the_preview_shows_what_the_import_would_do(kg, take):
    preview = take(MAPPED, "desktop.preview_import", **HEROES)
    assert kg.contents() == {}
    assert preview["report"] == take(MAPPED, **HEROES)
    assert [pick(column, "name", "role") for column in preview["sheets"][0]["columns"]] == [
        ("name", "name"),
        ("type", "kind"),
    ]
    assert preview["sheets"][1]["samples"][0] == ["Thor", "Shield", "in"]
    assert [pick(each, "word", "rows", "as") for each in preview["kinds"]] == [
        ("hero", 2, "person"),
        ("team", 1, "org"),
    ]
    assert [pick(each, "word", "as", "unfit") for each in preview["relations"]] == [
        ("in", "part_of", 1),
        ("", "owns", 0),
    ]


def test_a_preview_that_is_refused_still_shows_the_columns_and_each_file_has_its_own_choices(kg, take, tmp_path):
    files = {"a_csv": "x,y\nA,B", "b_csv": "x,y\nЖук,C".encode("koi8-r")}
    preview = take(None, "desktop.preview_import", **files)
    assert ("no column holds names" in preview["refusal"]["reason"], len(preview["sheets"])) == (True, 2)
    choices = {
        str(tmp_path / "a.csv"): {"sheets": {"": {"y": "name"}}},
        str(tmp_path / "b.csv"): {"sheets": {"": {"x": "name"}}, "encoding": "koi8-r"},
    }
    assert ("warnings" in take({"files": choices}, **files), kg.names()) == (False, ["B", "Жук"])


def test_a_guess_other_than_utf8_is_said(kg, take):
    [warning] = take(a_csv="name\nKurt Gödel über die Sätze".encode("cp1252"))["warnings"]
    assert ("a.csv is not UTF-8" in warning, kg.names()) == (True, ["Kurt Gödel über die Sätze"])


def test_aliases_follow_the_file_and_the_users_own_stay(kg, take):
    take(a_csv="id,name,aliases\n1,Ada,Byron;King")
    kg.update(id="Ada", name="Mine")
    take(a_csv="id,name,aliases\n1,Ada,King;Countess")
    assert {each["alias"] for each in kg.get(id="Mine")["aliases"]} == {"Ada", "King", "Countess"}
