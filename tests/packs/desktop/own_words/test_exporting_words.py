import json

import pytest

from khive_desktop.store.properties import set_types
from khive_desktop.store.vocabulary import read_vocabulary
from tests.packs.desktop.own_words.looks import edge, kinds, said, words


@pytest.fixture
def kg(kg):
    kg("desktop.define_kind", name="field site", base="org", colour="#112233")
    kg("desktop.define_relation", name="cites", inverse="cited by")
    kg("desktop.define_relation", name="argues with", symmetric=True)
    kg("desktop.define_relation", name="branch of", base="part_of")
    a, b, c = kg.entity("A", "field site"), kg.entity("B", "org"), kg.entity("C", "document")
    kg.edge(a, "cites", b, weight=0.5, metadata={"page": 3})
    for source, relation, target in [(a, "argues with", b), (a, "links_to", b), (a, "branch of", b), (c, "cites", c)]:
        kg.edge(source, relation, target)
    return kg


def definitions(kg):
    return [word._replace(seq=0) for word in kg.read(read_vocabulary).words]


@pytest.mark.parametrize("name", ["g.csv", "g.xlsx", "g.graphml", "g.gexf", "g.json", "g.ndjson", "g.zip"])
def test_an_export_reads_back_the_same_here_and_in_another_store(kg, other, tmp_path, name):
    files = kg("desktop.export", path=str(tmp_path / name))["files"]
    other.take(*files)
    assert (said(other), kinds(other), words(other)) == (said(kg), kinds(kg), words(kg))
    cites = edge(other, "A", "cites", "B")
    assert (cites.weight, str(cites.metadata["page"]), "label" in cites.metadata) == (0.5, "3", False)
    if name in ("g.json", "g.zip"):
        assert definitions(other) == definitions(kg)
    before = kg.contents()
    kg.take(*files, on_conflict="update")
    assert kg.contents() == before


def test_an_archive_shows_khive_one_edge_for_a_triple_and_no_self_loop(kg, tmp_path):
    kg("desktop.export", path=str(tmp_path / "g.json"))
    archive = json.loads((tmp_path / "g.json").read_text())
    plain, part = sorted(archive["edges"], key=lambda each: each["relation"])
    assert (plain["relation"], plain.get("own_relation"), part["own_relation"]) == ("links_to", None, "branch of")
    assert [each["own_relation"] for each in plain["folded_edges"]] == ["argues with", "cites"]
    a, _, c = archive["entities"]
    assert (a["kind"], a["own_kind"], c["self_edges"][0]["own_relation"]) == ("org", "field site", "cites")

    del plain["folded_edges"][1]["own_relation"]
    (tmp_path / "g.json").write_text(json.dumps(archive))
    refusal = kg.refused("desktop.import", paths=[str(tmp_path / "g.json")])
    assert "folded_edges[1]: own_relation is missing" in refusal.reason


@pytest.mark.parametrize("name", ["g.json", "g.zip"])
def test_a_word_that_means_otherwise_here_refuses_an_archive_until_it_is_renamed(kg, other, tmp_path, name):
    kg("desktop.export", path=str(tmp_path / name))
    other("desktop.define_kind", name="Field site", base="person")
    assert "is a sort of person here" in other.refused("desktop.import", paths=[str(tmp_path / name)]).reason
    other("desktop.change_word", name="Field site", new_name="ranger")
    other.take(tmp_path / name)
    assert kinds(other) == kinds(kg)


def test_a_repository_carries_them_and_notices_a_changed_word(kg, other, tmp_path):
    repository = str(tmp_path)
    kg("desktop.export", path=repository, format="ndjson")
    other("desktop.define_relation", name="Cites")
    other("desktop.sync", path=repository)
    assert (sorted((a, word.lower(), b) for a, word, b in said(other)), kinds(other)) == (said(kg), kinds(kg))
    assert [each("desktop.status", path=repository)["clean"] for each in (kg, other)] == [True, True]
    assert kg("desktop.validate_files", path=repository)["summary"]["errors"] == 0
    before = said(kg)
    kg("desktop.change_word", name="cites", new_name="quotes")
    assert not kg("desktop.status", path=repository)["clean"]
    kg("desktop.sync", path=repository)
    assert (said(kg), kg("desktop.status", path=repository)["clean"]) == (before, True)


def test_a_vault_has_them_as_folders_front_matter_and_keys(kg, other, tmp_path):
    kg("desktop.export", path=str(tmp_path / "out"), format="markdown")
    assert "- argues with:: [[B]]" in (tmp_path / "out" / "field site" / "A.md").read_text()
    other("desktop.import_folder", path=str(tmp_path / "out"))
    assert (said(other), kinds(other)["A"]) == (said(kg), ("org", "field site"))


def test_words_can_be_edited_in_a_spreadsheet(kg, tmp_path):
    nodes, edges = kg("desktop.export", path=str(tmp_path / "g.csv"))["files"]
    cites = edge(kg, "C", "cites", "C")
    for path, old, new in [
        (nodes, '"org","field site"', '"org","camp"'),
        (edges, '"cites","cites"', '"quotes","cites"'),
    ]:
        (tmp_path / path).write_text((tmp_path / path).read_text().replace(old, new))
    kg.take(nodes, edges)
    assert (kinds(kg)["A"], edge(kg, "C", "quotes", "C").id) == (("org", "camp"), cites.id)


def test_a_complete_export_keeps_property_types_and_what_files_gave(kg, other, take, tmp_path):
    kg("desktop.set_property_type", name="year", type="date")
    take({"relations": {"quotes": "cites"}}, links="source,target,type\nA,C,quotes\nB,C,see also\n")
    kg("desktop.export", path=str(tmp_path / "g.zip"))
    other.take(tmp_path / "g.zip")
    assert other.read(set_types) == {"year": "date"}
    assert other.take(tmp_path / "links.csv")["edges"]["unchanged"] == 2
    assert said(other) == said(kg)
