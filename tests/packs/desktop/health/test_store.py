import json

import pytest

from khive_desktop import Fix, Pack, ValidationRule, Violation
from khive_desktop.model.pages import PLACEHOLDER_TAG
from khive_desktop.model.relations import RELATIONS
from khive_desktop.packs.desktop.health import running
from khive_desktop.store.tables import EDGES, ENTITIES
from tests.packs.client import AGENT, Client
from tests.packs.desktop.health.graphs import edge, entity, failed, listed, result, write_graph

TWO_WAY, NAMING = "desktop/two-way-edges", "[naming_conventions]"


def validate(kg, **params):
    return kg("desktop.validate", **params)


def set_unchecked(kg, table, record_id, **fields):
    kg.write_unchecked(lambda tx: tx.save(old := tx.with_id(table, record_id), old._replace(**fields)))


def fix(kg, **params):
    """Also holds every fix to its promises: the preview is the act, and it is one step that undo takes back."""
    before, steps = kg.contents(), kg.history()["steps"]
    preview = kg("desktop.fix", dry_run=True, **params)
    assert (kg.contents(), kg.history()["steps"]) == (before, steps)
    done = kg("desktop.fix", plan=preview["plan"], **params)
    assert done == preview | {"dry_run": False}
    assert kg.history()["steps"][1:] == steps
    after = kg.contents()
    kg.undo()
    assert kg.contents() == before
    kg.redo()
    assert kg.contents() == after
    return done


def test_an_empty_store_passes_and_so_does_the_sample(kg):
    assert [validate(kg)["summary"][key] for key in ("empty", "passed")] == [True, True]
    kg("desktop.add_sample")
    report = validate(kg, rules="[edge_endpoint_types]\n[dangling_refs]\n[citation_date_lint]")
    assert failed(report) == {}
    assert report["summary"]["entities"] == len(kg.names())


def test_a_store_and_its_files_get_the_same_findings(kg, tmp_path):
    entities = [entity(1, "A (b)", properties={"year": 2999}), entity(2, description="x"), entity(3, kind="planet")]
    edges = [edge(1, "extends", 2, weight=0.5), edge(2, "extends", 1, weight=1.0)]
    head = {"format": "khive-kg", "version": "0.1", "namespace": "local", "exported_at": "2026-01-01T00:00:00Z"}
    (archive := tmp_path / "graph.json").write_text(json.dumps(head | {"entities": entities, "edges": edges}))
    kg.take(archive, keep_unknown_kinds=True)
    rules = f'{NAMING}\n[citation_date_lint]\n[[rules]]\nid = "a"\nkind = "entity"\nrequire_field = "description"\n'
    rules += '[[rules]]\nid = "b"\nkind = "edge"\ncondition = "weight=0.5"\nrequire_field = "properties.why"'
    in_files = kg("desktop.validate_files", path=str(write_graph(tmp_path, entities, edges)), rules=rules)

    def found(report):
        return [each | {"fixable": None} for rule in report["rules"] for each in rule["violations"]]

    assert found(validate(kg, rules=rules)) == found(in_files)
    assert len({each["rule_id"] for each in found(in_files)}) == 7


def test_rules_are_kept_in_the_store_unless_they_cannot_be_loaded(kg):
    kg.entity("Tides (draft)")
    assert kg("desktop.set_rules", rules=NAMING) == {"previous": ""}
    assert "unknown key" in kg.refused("desktop.set_rules", rules="[naming]").reason
    kg.restart()
    assert kg("desktop.rules") == {"rules": NAMING}
    assert failed(validate(kg)) == {"naming-conventions": "warning"}
    assert failed(validate(kg, rules="")) == failed(validate(kg, no_rules=True)) == {}
    assert "naming-conventions" in kg.refused("desktop.validate", only=["naming"]).reason


def test_an_orphan_has_no_edge_to_a_live_record_and_a_note_does_not_count(kg):
    a, b, noted, widow, gone = kg.entities("A", "B", "Noted", "Widow", "Gone")
    kg.edge(a, "extends", b)
    kg.edge(widow, "extends", gone)
    kg.note("On it", noted)
    kg.delete(id=gone)
    report = validate(kg, strict=True)
    assert sorted(listed(report, "desktop/orphans", "entity_name")) == ["Noted", "Widow"]
    assert (report["summary"]["passed"], report["summary"]["info"]) == (True, 1)


def test_the_owner_sees_every_namespace_and_others_only_theirs(kg):
    kg.entity("Here")
    kg.entity("There", namespace="work")

    def seen(**params):
        report = validate(kg, **params)
        return sorted(listed(report, "desktop/orphans", "entity_name")), report["summary"]["entities"]

    assert (seen(), seen(namespace="work"), seen(by=AGENT)) == ((["Here", "There"], 2), (["There"], 1), (["Here"], 1))


def test_an_unresolved_link_names_the_pages_that_make_it(kg):
    missing = kg.entity("Missing", tags=[PLACEHOLDER_TAG])
    for page in kg.entities(*"ABCDE", kind="document"):
        kg.edge(page, "links_to", missing)
    assert listed(validate(kg), "desktop/unresolved-links") == [
        "no page has this name; linked from “A”, “B”, “C” and 2 others"
    ]


def test_two_way_edges_are_suspect_for_just_the_relations_that_rank_their_ends(check):
    fine = {"links_to", "depends_on", "enables", "competes_with", "composed_with", "annotates"}
    fine |= {"supports", "refutes", "owns"}
    for relation in RELATIONS:
        report = check([entity(1), entity(2)], [edge(1, relation, 2), edge(2, relation, 1)])
        assert len(listed(report, TWO_WAY)) == (relation not in fine), relation


@pytest.mark.parametrize(("choice", "kept"), [(0, ("B", "extends", "A")), (1, ("A", "extends", "B"))])
def test_the_fix_for_a_two_way_pair_drops_the_weaker_edge_or_by_choice_the_other(kg, choice, kept):
    a, b = kg.entities("A", "B")
    weak = kg.edge(a, "extends", b, weight=0.4)
    kg.edge(b, "extends", a)
    assert listed(validate(kg), TWO_WAY, "entity_id") == [weak]
    fix(kg, choice=choice)
    assert kg.triples() == [kept]


def test_names_are_tidied_unless_their_brackets_tell_namesakes_apart(kg):
    kg.entities(" Moon ", " Tides (draft) ", "Mercury (planet)", "Mercury (metal)", "Mars", "mars (god)")
    assert fix(kg, rules=NAMING)["fixed"] == 2
    assert kg.names() == ["Mars", "Mercury (metal)", "Mercury (planet)", "Moon", "Tides", "mars (god)"]
    assert [kg.get(id=name)["aliases"] for name in ("Moon", "Tides")] == [
        [],
        [{"alias": "Tides (draft)", "origin": "rename"}],
    ]
    assert listed(validate(kg, rules=NAMING), "naming-conventions", "fixable") == [False] * 3


def test_a_fix_keeps_to_the_chosen_records_and_to_its_preview(kg):
    first, _ = kg.entities("A ", "B ")
    fix(kg, rules=NAMING, ids=[first])
    assert kg.names() == ["A", "B "]
    plan = kg("desktop.fix", rules=NAMING, dry_run=True)["plan"]
    kg.entity("C ")
    assert kg.refused("desktop.fix", rules=NAMING, plan=plan).details["reason"] == "plan_changed"


def test_an_unknown_kind_becomes_a_tagged_concept(kg):
    set_unchecked(kg, ENTITIES, mars := kg.entity("Mars"), kind="planet")
    assert failed(validate(kg)) == {"valid-entity-kinds": "error"}
    fix(kg)
    assert [kg.get(id=mars)[key] for key in ("kind", "tags")] == ["concept", ["planet"]]


def test_an_edge_to_a_deleted_record_dangles_and_one_to_no_record_is_an_error(kg):
    a, deleted, lost = kg.entities("A", "Deleted", "Lost")
    kg.note("On an edge", kg.edge(a, "extends", deleted))
    kg.note("On an event", kg.events("entity_created")[0]["id"])
    kg.edge(a, "extends", lost)
    kg.delete(id=deleted)
    kg.write_unchecked(lambda tx: tx.remove_all([tx.with_id(ENTITIES, lost)]))
    report = validate(kg, rules="[dangling_refs]")
    assert listed(report, "referential-integrity") == [f"its target {lost} is not in the store"]
    assert set(listed(report, "dangling-refs")) == {
        *listed(report, "referential-integrity"),
        "its target “Deleted” is deleted",
    }
    assert [each["rule_id"] for each in fix(kg, rules="[dangling_refs]")["changes"]] == [
        "referential-integrity",
        "dangling-refs",
    ]


def test_an_illegal_edge_is_turned_round_or_else_kept_as_a_labelled_link(kg):
    ada, bob = kg.entities("Ada", "Bob", kind="person")
    firm = kg.entity("Firm", "org")
    set_unchecked(kg, EDGES, kg.edge(firm, "links_to", ada), relation="owns")
    set_unchecked(kg, EDGES, loose := kg.edge(ada, "links_to", bob), relation="extends")
    # Both rules find the first edge, and it must be turned only once.
    rules = "[edge_endpoint_types]\n[edge_direction_conventions]\n"
    rules += 'relations = [{relation = "owns", forward_source_kinds = ["person"], forward_target_kinds = ["org"]}]'
    assert fix(kg, rules=rules)["fixed"] == 2
    assert kg.triples() == [("Ada", "links_to", "Bob"), ("Ada", "owns", "Firm")]
    assert kg.get(id=loose)["metadata"] == {"labels": ["extends"]}


def test_a_backward_edge_folds_into_the_one_that_already_runs_forwards(kg):
    ada, book = kg.entity("Ada", "person"), kg.entity("Book", "document")
    forward = kg.edge(ada, "links_to", book)
    note = kg.note("Why", kg.edge(book, "links_to", ada, metadata={"labels": ["by"]}))
    rules = "[edge_direction_conventions]\n"
    rules += 'relations = [{relation = "links_to", forward_source_kinds = ["person"], forward_target_kinds = ["doc"]}]'
    fix(kg, rules=rules)
    assert {(each["source_id"], each["target_id"]) for each in kg.items("edge")} == {(ada, book), (note, forward)}
    assert kg.get(id=forward)["metadata"] == {"labels": ["by"]}


class Garden(Pack):
    name = "garden"
    intentionally_verbless = True
    validation_rules = (
        ValidationRule("garden/broken", "info", lambda graph: 1 / 0),
        ValidationRule(
            "garden/watered",
            "warning",
            lambda graph: (
                Violation("is dry", each, (Fix(f"Water {each.name}", "set_properties", each.id, {each.name: True}),))
                for each in graph.entities
                if not each.properties
            ),
        ),
    )


def test_a_pack_brings_rules_and_fixes_and_one_that_raises_fails_alone(store_path, store_key, monkeypatch):
    monkeypatch.setattr(running, "_CHILD_FROM_ROWS", 0)
    with Client(store_path, store_key, packs=["kg", "desktop", Garden]) as kg:
        rose, _ = kg.entities("Rose", "khive:secret_gate")
        report = validate(kg, rules='[severity]\n"garden/watered" = "info"')
        assert (result(report, "garden/broken")["severity"], result(report, "garden/watered")["severity"]) == (
            "error",
            "info",
        )
        assert "ZeroDivisionError" in listed(report, "garden/broken")[0]
        assert "reserved" in fix(kg)["skipped"][0]["reason"]
        assert kg.get(id=rose)["properties"] == {"Rose": True}


def test_a_run_in_another_process_answers_and_refuses_as_one_here_does(kg, monkeypatch):
    kg.entities("A ", "B")
    here = validate(kg, rules=NAMING)
    monkeypatch.setattr(running, "_CHILD_FROM_ROWS", 0)
    assert validate(kg, rules=NAMING) == here
    assert kg.refused("desktop.validate", rules="[").details == {"field": "rules", "reason": "rules_not_loaded"}
    assert kg("desktop.fix", rules=NAMING)["fixed"] == 1
    assert kg.names() == ["A", "B"]
