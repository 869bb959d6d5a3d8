import pytest

from khive_desktop.model.errors import Cancelled
from khive_desktop.packs.desktop.transfer import verbs as transfer
from khive_desktop.runtime.pack import reporting_progress
from tests.packs.client import pick
from tests.packs.desktop.reports import fates

PEOPLE = "id,name,kind,born\n1,Ada,person,1815\n2,Charles,person,1791\n3,Ada L.,person,\n4,Engine,project,\n"
LINKS = "source,target,relation\n1,2,wrote to\n3,2,wrote to\n2,4,part_of\n"


@pytest.fixture
def take(kg, tmp_path):
    """Imports the files given by name and text, and checks that the account adds up."""

    def run(options=None, **texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.csv").write_text(text, "utf-8")
        report = kg.take(*(tmp_path / f"{name}.csv" for name in texts), **options or {})
        for counts in pick(report, "entities", "edges"):
            assert counts["read"] == sum(pick(counts, "added", "updated", "unchanged", "folded", "skipped"))
        assert len(report["problems"]) == report["entities"]["skipped"] + report["edges"]["skipped"]
        return report

    return run


def test_every_row_has_one_fate_and_a_bad_one_is_reported_with_its_line(kg, take):
    nodes = "id,name\n1,A\n2,B\n2,B\n2,Other\n3\n4,Twin\n5,twin\n"
    edges = "source,target\n1,b\nA,2\n1,1\n1,9\n1,Twin\n1,\n"
    report = take(edges=edges, nodes=nodes)
    assert fates(report) == ({"added": 4, "folded": 1, "skipped": 2}, {"added": 1, "folded": 1, "skipped": 4})
    wanted = [(4, "itself"), (5, "'9'"), (6, "any of 2"), (7, "no target"), (5, "used on line 3"), (6, "2 columns")]
    for problem, (line, cause) in zip(report["problems"], wanted, strict=True):
        assert (problem["line"], cause in problem["reason"]) == (line, True)
    assert kg.triples() == [("A", "links_to", "B")]
    assert [step["name"] for step in kg.history()["steps"]] == ["Import edges.csv and nodes.csv"]
    assert (kg.get(id="B")["properties"], kg.found("twi")) == ({"source_id": "2"}, ["Twin", "twin"])


def test_a_foreign_vocabulary_is_kept_as_own_words_labels_and_originals(kg, take):
    nodes = "name,kind\nThor,hero\nLoki,Person\nMarvel,company\n"
    rows = ["Loki,Marvel,Part Of,0.5", "Thor,Loki,owns,", "Thor,Loki,fights,0.2", "Thor,Marvel,,7"]
    take(nodes=nodes, edges="\n".join(["source,target,relation,weight", *rows]))
    assert pick(kg.get(id="Thor"), "kind", "own_kind", "tags") == ("concept", "hero", [])
    assert [pick(edge, "relation", "weight", "metadata") for edge in kg.items("edge")[::-1]] == [
        ("part_of", 0.5, None),
        ("links_to", 1.0, {"labels": ["owns"]}),
        ("links_to", 0.2, None),
        ("links_to", 1.0, {"originals": [{"weight": 7}]}),
    ]


def test_the_options_choose_the_columns_and_the_kind(kg, take):
    options = {"kind": "person", "id_column": "no", "name_columns": ["a", "b"], "ignore_columns": ["secret"]}
    take(options, people="no,a,b,secret\n7,Ada,Lovelace,x\n")
    wanted = ("person", {"a": "Ada", "b": "Lovelace", "source_id": "7"})
    assert pick(kg.get(id="Ada Lovelace"), "kind", "properties") == wanted


def test_a_file_that_cannot_be_read_refuses_the_whole_import(kg, tmp_path, store_path):
    good, latin, other = tmp_path / "good.csv", tmp_path / "latin.csv", tmp_path / "graph.xyz"
    for path in (good, latin, other):
        path.write_bytes(b"name\nAda\n" if path == good else b"name\nG\xf6del\n")
    for bad, cause in [(latin, "another encoding"), (other, ".csv"), (store_path, ".csv"), ("x" * 5000, "no file")]:
        assert cause in kg.refused("desktop.import", paths=[str(good), str(bad)], encoding="utf-8").reason
    assert "columns are: name" in kg.refused("desktop.import", paths=[str(good)], id_column="nope").reason


def test_a_dry_run_gives_the_same_report_and_writes_nothing(kg, take):
    predicted = take({"dry_run": True}, people=PEOPLE, links=LINKS)
    assert (kg.contents(), kg.history(), kg.found("ada")) == ({}, {"steps": []}, [])
    assert take(people=PEOPLE, links=LINKS) == predicted


def test_edges_alone_find_stored_entities_by_name_and_make_the_rest(kg, take):
    ada = kg.entity("Ada", "person")
    assert fates(take(links="source,target\nADA,Charles\n")) == ({"added": 1, "unchanged": 1}, {"added": 1})
    assert [row["name"] for row in kg.neighbors(id=ada)] == ["Charles"]
    assert fates(take(links="source,target\nADA,Charles\n")) == ({"unchanged": 2}, {"unchanged": 1})


@pytest.mark.parametrize("people", [PEOPLE, "name,born\n1,\n2,\n3,\n4,\nTwin,1\nTwin,2\n"])
def test_the_same_files_again_add_nothing_even_under_new_names(kg, take, people):
    entities = take(people=people, links=LINKS)["entities"]["added"]
    before = kg.contents()
    assert fates(take(export_2=people, links_2=LINKS)) == ({"unchanged": entities}, {"unchanged": 3})
    assert (kg.contents(), kg.last_step()) == (before, 1)


def test_an_unrelated_file_with_the_same_name_and_ids_is_another_source(kg, take):
    take(nodes=PEOPLE)
    assert fates(take(nodes="id,name\n1,Mercury\n2,Venus\n3,Earth\n")) == ({"added": 3}, {})
    assert fates(take(nodes=PEOPLE)) == ({"unchanged": 4}, {})


def test_each_namespace_gets_its_own_copy(kg, take):
    take(people=PEOPLE, links=LINKS)
    assert fates(take({"namespace": "lab"}, people=PEOPLE, links=LINKS)) == ({"added": 4}, {"added": 3})
    assert kg.stats(namespace="lab") == kg.stats()


def test_a_later_export_changes_only_what_the_file_gave_and_the_user_left(kg, take):
    take(people="id,name,born,died,job\n1,Ada,1815,1852,x\n2,Charles,1790,1871,y\n3,Mary,1780,1872,z\n4,Gone,,,\n")
    kg.update(id="Charles", properties={"born": "1791", "mine": 1}, tags=["mine"])
    later = "id,name,born,died\n1,Ada Lovelace,1815,\n2,Charles,1792,1870\n3,Mary,1780,1872\n5,New,,\n"
    assert fates(take(people=later)) == ({"added": 1, "updated": 2, "unchanged": 1}, {})
    assert kg.names() == ["Ada Lovelace", "Charles", "Gone", "Mary", "New"]
    assert kg.get(id="Ada")["properties"] == {"source_id": "1", "born": "1815", "job": "x"}
    kept = {"source_id": "2", "born": "1791", "died": "1870", "job": "y", "mine": 1}
    assert pick(kg.get(id="Charles"), "properties", "tags") == (kept, ["mine"])


def test_a_later_export_updates_an_edge_unless_the_user_did(kg, take):
    links = "source,target,weight\n1,2,{0}\n2,4,{0}\n".format
    take(people=PEOPLE, links=links(0.1))
    kg.update(id=kg.ids("edge")[0], weight=0.9)
    assert fates(take(people=PEOPLE, links=links(0.2)))[1] == {"updated": 1, "unchanged": 1}
    assert [edge["weight"] for edge in kg.items("edge")] == [0.9, 0.2]


def test_a_merged_duplicate_does_not_come_back_and_its_news_goes_to_the_survivor(kg, take):
    take(people=PEOPLE, links=LINKS)
    kg.merge(into_id=kg.get(id="Ada")["id"], from_id=kg.get(id="Ada L.")["id"])
    merged = kg.contents()
    take(people=PEOPLE, links=LINKS)
    assert kg.contents() == merged
    report = take(people=PEOPLE.replace("Ada L.,person,", "A. L.,person,1816"), links=LINKS + "3,4,part_of\n3,1,is\n")
    assert "merged" in report["problems"][0]["reason"]
    assert (kg.names(), kg.get(id="Ada")["properties"]["born"]) == (["Ada", "Charles", "Engine"], "1815")
    assert kg.triples() == [
        ("Ada", "links_to", "Charles"),
        ("Ada", "part_of", "Engine"),
        ("Charles", "part_of", "Engine"),
    ]


@pytest.mark.parametrize("end", ["2", "Charles"])
def test_a_row_that_has_left_the_file_is_still_the_end_of_its_edges(kg, take, end):
    links = LINKS.replace("2", end)
    take(people=PEOPLE, links=links)
    kg.delete(id=kg.ids("edge", relations=["part_of"])[0], hard=True)
    report = take(people=PEOPLE.replace("2,Charles,person,1791\n", ""), links=f"{links}{end},1,extends\n")
    assert fates(report) == ({"unchanged": 3}, {"unchanged": 3, "added": 1})
    assert "missing_ends" not in report
    assert [each[0] for each in kg.triples()] == ["Ada", "Ada L.", "Charles"]
    assert fates(take(people=PEOPLE, links=f"{links}{end},1,extends\n")) == ({"unchanged": 4}, {"unchanged": 4})


def test_an_id_that_another_row_has_taken_is_that_rows(kg, take):
    take(people=PEOPLE, links=LINKS)
    take(people=PEOPLE.replace("Charles,person,1791", "Mary,person,1780"), links="source,target\n2,1\nCharles,3\n")
    assert {("Mary", "links_to", "Ada"), ("Charles", "links_to", "Ada L.")} <= set(kg.triples())


def test_the_report_names_each_value_that_both_the_user_and_the_file_changed(kg, take):
    people = "id,name,description,born,city\n1,Ada,Poet,1815,London\n2,Charles,Cook,1791,London\n"
    links = "source,target,weight,since\n1,2,0.5,1833\n"
    take(people=people, links=links)
    kg.update(id="Ada", description="Countess", properties={"born": "1816", "city": "Paris"})
    kg.update(id=kg.ids("edge")[0], weight=0.9, properties={"since": "1834"})
    assert "warnings" not in take(people=people, links=links)
    people = people.replace("Poet,1815,London", "Writer,,Paris").replace("Cook", "Inventor")
    links = links.replace("0.5,1833", "0.6,1835")
    stays = "stays as it is: it has also been changed here, and the file now has"
    assert take(people=people, links=links)["warnings"] == [
        f"people.csv, line 2: “description” of “Ada” {stays} “Writer”",
        f"people.csv, line 2: “born” of “Ada” {stays} none",
        f"links.csv, line 2: “weight” of the edge {stays} “0.6”",
        f"links.csv, line 2: “since” of the edge {stays} “1835”",
    ]
    assert "warnings" not in take(people=people, links=links)


def test_what_the_user_deleted_stays_deleted(kg, take):
    take(people=PEOPLE, links=LINKS)
    kg.delete(id="Engine")
    for hard, edge in zip((True, False), kg.ids("edge", relations=["links_to"]), strict=True):
        kg.delete(id=edge, hard=hard)
    before = kg.contents()
    (problem,) = take(people=PEOPLE, links=LINKS)["problems"]
    assert (problem["line"], "stays deleted" in problem["reason"], kg.contents()) == (5, True, before)


def test_an_entity_removed_for_good_is_imported_anew_with_all_its_edges(kg, take):
    take(people=PEOPLE, links=LINKS)
    triples = kg.triples()
    kg.delete(id="Charles", hard=True)
    assert fates(take(people=PEOPLE, links=LINKS)) == ({"added": 1, "unchanged": 3}, {"added": 3})
    assert kg.triples() == triples


def test_an_import_that_was_undone_leaves_no_memory(kg, take):
    first = take(people=PEOPLE, links=LINKS)
    kg.undo()
    assert take(people=PEOPLE, links=LINKS) == first


@pytest.mark.parametrize("in_child", [False, True])
def test_a_cancelled_import_changes_nothing(kg, tmp_path, monkeypatch, in_child):
    monkeypatch.setattr(transfer, "_CHILD_FROM_BYTES", 0 if in_child else 2**30)
    (path := tmp_path / "many.csv").write_text("name\n" + "".join(f"n{n}\n" for n in range(15_000)))

    def cancel(stage, fraction):
        raise Cancelled("stopped")

    with reporting_progress(cancel), pytest.raises(Cancelled):
        kg.take(path)
    assert (kg.contents(), kg.history()) == ({}, {"steps": []})


def test_marvel_goes_in_with_every_row_accounted_for_and_comes_out_again(kg, data):
    files = [data / "graphs" / "marvel" / name for name in ("nodes.csv", "edges.csv")]
    report = kg.take(*files)
    assert fates(report) == ({"added": 19_090}, {"added": 96_104 - 1_577, "skipped": 1_577})
    assert pick(kg.stats(), "entities", "edges") == (19_090, 96_104 - 1_577)
    missing = "SPIDER-MAN / PETER PARKER"
    lines = [n for n, line in enumerate(files[1].read_text("utf-8").splitlines(), 1) if line.startswith(missing + ",")]
    assert [problem["line"] for problem in report["problems"] if missing in problem["reason"]] == lines
    assert kg.found("captain america")[0] == "CAPTAIN AMERICA"
    assert fates(kg.take(*files)) == ({"unchanged": 19_090}, {"unchanged": 96_104 - 1_577, "skipped": 1_577})
    kg.undo()
    assert (kg.contents(), kg.found("captain america")) == ({}, [])


def test_a_workspace_keeps_a_schema_version_when_its_row_stops_calling_it_one(kg, take):
    for kind in ("workspace", "concept"):
        take(places=f"id,name,kind\n1,Desk,{kind}\n")
        desk = kg.update(id="Desk", description="An update checks it")
        assert (desk["kind"], desk["properties"]["schema_version"]) == ("workspace", 1)


HEROES = {
    "nodes": "id,name,kind\n1,Thor,hero\n2,Shield,team\n3,Hydra,team\n4,Loki,hero\n",
    "edges": "source,target,relation\n1,2,member\n3,2,rival\n4,3,member\n",
}
MAPPED = {"kinds": {"hero": "person", "team": "org"}, "relations": {"member": "part_of", "rival": "competes_with"}}


def kinds_of(kg):
    return [kg.get(id=name)["kind"] for name in ("Thor", "Shield", "Hydra", "Loki")]


def test_another_mapping_is_reported_until_it_is_applied_and_spares_what_the_user_changed(kg, take):
    take(**HEROES)
    kg("desktop.reclassify", id="Loki", kind="project")
    before = kg.triples()
    for _ in range(2):
        assert take({"kinds": MAPPED["kinds"]}, **HEROES)["mapped_otherwise"] == {"entities": 3}
    assert take({"relations": MAPPED["relations"]}, **HEROES)["mapped_otherwise"] == {"edges": 3}
    assert (kinds_of(kg), kg.triples()) == (["concept"] * 3 + ["project"], before)

    report = take(MAPPED | {"remap": True}, **HEROES)
    assert fates(report) == ({"updated": 3, "unchanged": 1}, {"updated": 3})
    assert kinds_of(kg) == ["person", "org", "org", "project"]
    assert sorted(relation for _, relation, _ in kg.triples()) == ["competes_with", "part_of", "part_of"]
    again = take(MAPPED, **HEROES)
    assert (fates(again), "mapped_otherwise" in again) == (({"unchanged": 4}, {"unchanged": 3}), False)
    kg("desktop.undo")
    assert (kinds_of(kg)[0], kg.triples()) == ("concept", before)


def test_a_mapping_can_be_taken_away_again(kg, take):
    take(MAPPED, **HEROES)
    take({"remap": True}, **HEROES)
    assert kinds_of(kg) == ["concept"] * 4
    assert sorted(kg.triples()) == [
        ("Hydra", "links_to", "Shield"),
        ("Loki", "links_to", "Hydra"),
        ("Thor", "links_to", "Shield"),
    ]
