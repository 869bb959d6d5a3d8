from tests.packs.desktop.health.graphs import entity, listed, result, uuid

PLANETS = [entity(number, name, "planet") for number, name in enumerate(["Venus", "Mars", "Earth"], 1)]


def test_the_summary_counts_rules_and_violations_come_in_the_order_of_their_ids(check):
    report = check(PLANETS[::-1], no_rules=True)
    assert (report["summary"]["errors"], report["summary"]["warnings"]) == (1, 1)
    assert listed(report, "valid-entity-kinds", "entity_id") == [uuid(1), uuid(2), uuid(3)]


def test_a_limit_counts_what_it_leaves_out(check):
    rule = result(check(PLANETS, limit=0), "valid-entity-kinds")
    assert (rule["passed"], rule["violations"], rule["left_out"]) == (False, [], 3)


def test_text_shows_two_violations_a_rule_unless_verbose_or_quiet(check, tmp_path):
    def lines(**options):
        return check(PLANETS, format="text", only=["sort-order", "valid-entity-kinds"], **options)["text"].split("\n")

    verdict = f"Failed: 1 error, 0 warnings, 0 info. Checked 3 entities and 0 edges in {tmp_path}/.khive/kg."
    assert lines() == [
        "ok       sort-order",
        "error    valid-entity-kinds: 3 violations",
        "           entities.ndjson:1: Venus: no pack declares the entity kind “planet”",
        "           entities.ndjson:2: Mars: no pack declares the entity kind “planet”",
        "           … and 1 more; --verbose lists them all",
        verdict,
    ]
    assert "Earth" in lines(verbose=True)[4]
    assert lines(quiet=True) == [verdict]


def test_github_gets_one_escaped_annotation_for_each_violation_at_its_line(check, tmp_path):
    rules = '[[rules]]\nid = "a,b"\nkind = "entity"\nseverity = "info"\nrequire_field = "x"\nmessage = "5%\\n::error"'
    text = check(["", PLANETS[0]], rules=rules, format="github", only=["a,b", "valid-entity-kinds"])["text"]
    place = f"file={tmp_path}/.khive/kg/entities.ndjson,line=2"
    assert text.split("\n")[:-1] == [
        f"::error {place},title=valid-entity-kinds::Venus: no pack declares the entity kind “planet”",
        f"::notice {place},title=a%2Cb::Venus: 5%25%0A::error",
    ]
