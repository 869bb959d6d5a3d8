from datetime import UTC, datetime, timedelta

import pytest

from khive_desktop import InvalidInput
from tests.packs.desktop.health.graphs import edge, entity, failed, listed, result, uuid, write_graph

BIO = """
[[rules]]
id = "people-need-a-bio"
kind = "entity"
condition = "kind=person"
require_field = "description"
message = "No bio for {id}"
"""
DIRECTION = """
[[edge_direction_conventions.relations]]
relation = "{}"
forward_source_kinds = {}
forward_target_kinds = {}
"""
PEOPLE = [entity(1, "Mira", "person"), entity(2, "Ann", "person", description="A poet"), entity(3)]


def custom(**keys):
    return "[[rules]]\n" + "".join(f'{key} = "{value}"\n' for key, value in ({"id": "mine"} | keys).items())


def test_a_rule_of_ones_own_reports_in_the_documented_shape(check):
    violation = {"entity_id": uuid(1), "entity_name": "Mira", "entity_kind": "person", "rule_id": "people-need-a-bio"}
    violation |= {"severity": "warning", "message": f"No bio for {uuid(1)}", "fixable": False}
    assert result(check(PEOPLE, rules=BIO), "people-need-a-bio") == {
        "id": "people-need-a-bio",
        "severity": "warning",
        "passed": False,
        "violations": [violation],
    }


def test_a_required_field_is_text_that_is_not_empty(check):
    entities = [entity(1, description=""), entity(2, description=7), entity(3, description="x"), entity(4)]
    report = check(entities, rules=custom(kind="entity", require_field="description"))
    assert listed(report, "mine", "entity_id") == [uuid(1), uuid(2), uuid(4)]
    assert report["summary"]["warnings"] == 2  # The other is that an import would refuse the number.


def test_a_rule_can_look_at_properties(check):
    entities = [entity(1, properties={"draft": True}), entity(2, properties={"draft": True, "year": 1999}), entity(3)]
    rules = custom(kind="entity", condition="properties.draft = true", require_field="properties.year")
    assert listed(check(entities, rules=rules), "mine", "entity_id") == [uuid(1)]


def test_a_filter_alone_reports_nothing_unless_it_is_the_one_for_self_loops(check):
    edges = [edge(1, "links_to", 1), edge(1, "links_to", 2)]
    assert result(check(PEOPLE, edges, rules=custom(kind="edge", condition="relation=links_to")), "mine")["passed"]
    report = check(PEOPLE, edges, rules=custom(kind="edge", condition="source_id=target_id", message="Loop {id}"))
    assert listed(report, "mine") == [f"Loop {edges[0]['edge_id']}"]


def test_the_order_is_structural_then_own_then_sections_then_packs(check):
    rules = "[citation_date_lint]\n[dangling_refs]\n" + custom(id="z", kind="edge") + custom(id="a", kind="edge")
    rules += "[naming_conventions]\nenabled = false"
    ids = [rule["id"] for rule in check(rules=rules)["rules"]]
    assert ids[7:11] == ["z", "a", "dangling-refs", "citation-date-lint"]
    assert {each.partition("/")[0] for each in ids[11:]} == {"desktop"}
    assert [rule["id"] for rule in check(rules="not toml", no_rules=True)["rules"]] == ids[:7]


@pytest.mark.parametrize(
    ("rules", "rule_id", "cause"),
    [
        (custom(kind="entity", severity="fatal"), "mine", "unknown severity 'fatal'"),
        (custom(kind="note"), "mine", "unknown kind 'note'"),
        (custom(kind="edge", condition="relation"), "mine", "field=value"),
        ('[dangling_refs]\nseverity = ""', "dangling-refs", "unknown severity"),
        ("[naming_conventions.kinds.planet]", "naming-conventions", "'planet'"),
        (DIRECTION.format("owns", ["planet"], ["org"]), "edge-direction-conventions", "'planet'"),
    ],
)
def test_an_unknown_severity_or_kind_fails_only_its_own_rule(check, rules, rule_id, cause):
    report = check(PEOPLE, rules=f"{rules}\n{BIO}")
    assert failed(report) == {rule_id: "error", "people-need-a-bio": "warning"}
    assert cause in listed(report, rule_id)[0]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("\n[[rules]", "line 2"),
        ("[naming]", "naming is an unknown key"),
        (custom(kinds="entity"), "rules[1].kinds is an unknown key"),
        (custom(), "rules[1].kind is required"),
        ("[naming_conventions.kinds.person]\nmax = 3", "naming_conventions.kinds.person.max is an unknown key"),
        ('[naming_conventions]\nmax_length = "80"', "max_length should be a valid integer"),
        ("dangling_refs = true", "must be a table"),
        (DIRECTION.format("owns", [], ["org"]), "forward_source_kinds must not be empty"),
        (DIRECTION.format("likes", ["org"], ["org"]), "unknown relation 'likes'"),
        (BIO + BIO, "two rules have the id"),
        (custom(id="sort-order", kind="edge"), "built-in"),
        ('[severity]\n"desktop/orphan" = "error"', "unknown rule 'desktop/orphan'"),
    ],
)
def test_rules_that_cannot_be_loaded_say_why(check, rules, cause):
    with pytest.raises(InvalidInput) as refusal:
        check(rules=rules)
    assert cause in refusal.value.reason
    assert refusal.value.details["reason"] == "rules_not_loaded"


def test_yaml_in_place_of_the_rules_is_refused(check, tmp_path):
    (write_graph(tmp_path) / "rules.yml").write_text("rules: []")
    with pytest.raises(InvalidInput, match=r"rules\.yml is YAML"):
        check()


def test_the_severity_table_overrides_any_rule_and_passes_over_absent_packs(check):
    rules = '[severity]\n"desktop/orphans" = "error"\nsort-order = "info"\n"other/rule" = "info"'
    report = check([entity(2), entity(1)], rules=rules)
    assert listed(report, "desktop/orphans", "severity") == ["error", "error"]
    assert [report["summary"][key] for key in ("errors", "warnings", "info", "passed")] == [1, 0, 1, False]


def test_endpoint_types_follow_the_contract_and_pass_over_missing_ends(check):
    entities = [entity(1, kind="author"), entity(2, kind="org"), entity(3)]
    legal = [edge(1, "part_of", 2), edge(2, "extends", 9), edge(3, "links_to", 1), edge(5, "annotates", 1)]
    illegal = [edge(1, "annotates", 3), edge(2, "owns", 1), edge(3, "extends", 3)]
    report = check(entities, legal + illegal, [{"id": uuid(5), "kind": "insight"}], "[edge_endpoint_types]")
    assert failed(report)["edge-endpoint-types"] == "error"
    assert listed(report, "edge-endpoint-types") == [
        "person annotates concept is not allowed",
        "org owns person is not allowed",
        "it joins a record to itself",
    ]


def test_a_direction_flags_what_fits_backwards_and_not_forwards(check):
    entities = [entity(1, kind="paper"), entity(2, kind="person"), entity(3, kind="document"), entity(4)]
    edges = [edge(a, "introduced_by", b) for a, b in [(1, 2), (1, 3), (2, 3), (2, 4)]] + [edge(2, "links_to", 1)]
    report = check(entities, edges, rules=DIRECTION.format("introduced_by", ["document"], ["person", "document"]))
    assert failed(report)["edge-direction-conventions"] == "warning"
    assert listed(report, "edge-direction-conventions", "entity_id") == [edges[2]["edge_id"]]


def test_dangling_refs_take_their_own_severity(check):
    report = check([entity(1)], [edge(8, "extends", 9)], rules='[dangling_refs]\nseverity = "info"')
    assert failed(report) == {"referential-integrity": "error", "dangling-refs": "info"}
    assert [message.split()[1] for message in listed(report, "dangling-refs")] == ["source", "target"]


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("", "blank"),
        (" \t", "blank"),
        ("Tides ", "whitespace"),
        ("Tides (draft)", "suffix (draft)"),
        ("Tides [a (b)]", "suffix [a (b)]"),
        ("é" * 201, "201 characters"),
        ("é" * 200, None),
        ("O(n)", None),
        ("(Untitled)", None),
        ("Tides (high) and moons", None),
        ("Smile :)", None),
    ],
)
def test_naming_conventions(check, name, fault):
    messages = listed(check([entity(1, name)], rules="[naming_conventions]"), "naming-conventions")
    assert [fault in message for message in messages] == ([True] if fault else [])


def test_a_kind_overrides_only_the_naming_options_that_it_sets(check):
    rules = "[naming_conventions]\nmax_length = 8\nno_leading_trailing_whitespace = false\n"
    rules += "[naming_conventions.kinds.person]\nno_parenthetical_suffix = false"
    names = [("A (b)", "concept"), (" A (b)", "person"), ("Ada Lovelace", "person")]
    report = check([entity(number, *each) for number, each in enumerate(names)], rules=rules)
    assert listed(report, "naming-conventions", "entity_name") == ["A (b)", "Ada Lovelace"]


def test_only_future_dates_of_the_three_shapes_are_flagged(check):
    now = datetime.now(UTC)
    soon = now + timedelta(days=3)
    future = [now.year + 2, str(now.year + 2), str(soon.date()), soon.isoformat(), "2999-01-01t00:00:00z"]
    other = [now.year, str(now.date()), now.isoformat(), 29999, "May 2999", "2999-13-45", "2999-01", [2999], True]
    entities = [entity(number, properties={"date": value}) for number, value in enumerate(future + other)]
    notes = [{"id": uuid(99), "kind": "insight", "properties": {"year": 2999, "due": 2999}}]
    report = check(entities, [], notes, "[citation_date_lint]")
    assert listed(report, "citation-date-lint", "entity_id") == [uuid(n) for n in (0, 1, 2, 3, 4, 99)]
    report = check(entities, [], notes, '[citation_date_lint]\nfields = ["due"]')
    assert listed(report, "citation-date-lint") == ["its due, 2999, is in the future"]
