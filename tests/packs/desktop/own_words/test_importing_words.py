import pytest

from tests.packs.desktop.own_words.looks import edge, kinds, said, words
from tests.packs.desktop.reports import fates

FILES = {
    "nodes": "id,name,type\n1,Thor,hero\n2,Loki,Hero\n3,MIT,university\n4,Ragnarok,event\n5,Stan,person\n",
    "edges": "source,target,type\n1,2,fights\n1,2,brother of\n1,2,Fights\n2,2,fights\n1,1,\n5,1,\n",
}
SAID = [
    ("Loki", "fights", "Loki"),
    ("Stan", "links to", "Thor"),
    ("Thor", "brother of", "Loki"),
    ("Thor", "fights", "Loki"),
]


def test_a_files_words_become_own_ones_in_the_same_step(kg, take):
    report = take(**FILES)
    assert fates(report) == ({"added": 5}, {"added": 4, "folded": 1, "skipped": 1})
    assert (report["new_kinds"], report["new_relations"]) == (["hero", "university"], ["fights", "brother of"])
    assert words(kg) == {"hero": "concept", "university": "org", "fights": "links_to", "brother of": "links_to"}
    assert (kinds(kg)["Loki"], kg.get(id="Ragnarok")["tags"], said(kg)) == (("concept", "hero"), ["event"], SAID)
    assert len(edge(kg, "Thor", "fights", "Loki").metadata["originals"]) == 2
    before = kg.contents()
    take(**FILES)
    assert kg.contents() == before
    kg.undo()
    assert kg.contents() == {}


def test_the_preview_shows_them_and_the_user_chooses_word_and_base(kg, take, tmp_path):
    choices = {"kinds": {"hero": "person/champion"}, "relations": {"brother of": "links_to/kin", "": "links_to/made"}}
    take({"dry_run": True}, **FILES)
    preview = kg("desktop.preview_import", paths=[str(tmp_path / f"{name}.csv") for name in FILES], **choices)
    champion = {"word": "hero", "rows": 1, "as": "person", "is_kept": False, "own": "champion", "is_new": True}
    assert (preview["kinds"][0], words(kg)) == (champion, {})
    take(choices, **FILES)
    assert (kinds(kg)["Loki"], kg.get(id="Thor")["tags"]) == (("person", "champion"), [])
    assert {("Thor", "kin", "Loki"), ("Thor", "made", "Thor")} <= set(said(kg))
    assert take(**FILES)["mapped_otherwise"] == {"entities": 2, "edges": 2}
    kin = edge(kg, "Thor", "kin", "Loki")
    take({"remap": True}, **FILES)
    assert (edge(kg, "Thor", "brother of", "Loki").id, kinds(kg)["Thor"]) == (kin.id, ("concept", "hero"))


def test_a_column_with_hundreds_of_words_is_no_vocabulary(kg, take):
    kg("desktop.define_kind", name="sort 1")
    nodes = "name,type\n" + "".join(f"n{n},sort {n}\n" for n in range(200))
    report = take(nodes=nodes, edges="source,target,type\n" + "".join(f"n0,n{n},tie {n}\n" for n in range(1, 200)))
    assert ["too many for a vocabulary" in warning for warning in report["warnings"]] == [True, True]
    assert (list(words(kg)), kinds(kg)["n1"], kg.get(id="n2")["tags"]) == (
        ["sort 1"],
        ("concept", "sort 1"),
        ["sort 2"],
    )
    assert edge(kg, "n0", "tie 5", "n5").metadata == {"labels": ["tie 5"]}
    assert kg("desktop.promotions")["offers"] == []


def test_an_inverse_turns_a_row_round_and_a_symmetric_word_folds_both_ways(kg, take):
    kg("desktop.define_relation", name="cites", inverse="cited by")
    kg("desktop.define_relation", name="knows", symmetric=True)
    edges = "source,target,type\nA,B,cites\nB,A,CITED_BY\nA,C,cited by\nB,A,knows\nA,B,knows\n"
    for fate in ("added", "unchanged"):
        assert fates(take(edges=edges))[1] == {fate: 3, "folded": 2}
    assert said(kg) == [("A", "cites", "B"), ("B", "knows", "A"), ("C", "cites", "A")]


def test_a_second_file_on_the_same_nodes_adds_its_own_relation(kg, take):
    for word in ("cites", "contradicts"):
        take(nodes="id,name\n1,A\n2,B\n", **{word: f"source,target,type\n1,2,{word}\n"})
    assert said(kg) == [("A", "cites", "B"), ("A", "contradicts", "B")]


@pytest.mark.parametrize("change", ["rename", "merge", "remove"])
def test_reading_again_undoes_no_change_of_a_word(kg, take, change):
    take(**FILES)
    kg.delete(id=edge(kg, "Loki", "fights", "Loki").id, hard=True)
    for word, into in (("hero", "champion"), ("fights", "battles")):
        if change == "rename":
            kg("desktop.change_word", name=word, new_name=into)
        elif change == "merge":
            kg("desktop.define_kind" if word == "hero" else "desktop.define_relation", name=into)
            kg("desktop.merge_words", name=word, into=into)
        else:
            kg("desktop.remove_word", name=word)
    before = said(kg), kinds(kg), words(kg), kg.get(id="Thor")["tags"]
    for _ in range(2):
        assert "mapped_otherwise" not in take(**FILES)
        assert (said(kg), kinds(kg), words(kg), kg.get(id="Thor")["tags"]) == before


def test_neo4js_labels_and_types_are_words(kg, data):
    kg.take(data / "graphs" / "neo4j-apoc-matrix.graphml")
    assert set(words(kg)) == {"Movie", "ACTED_IN", "DIRECTED", "PRODUCED"}
    assert kg.list(kind="movie")["items"][0]["name"] == "The Matrix"
