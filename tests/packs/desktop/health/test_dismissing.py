import pytest

from khive_desktop import KhiveError
from khive_desktop.store import health
from tests.packs.client import NO_SUCH_ID

NAMING = "naming-conventions"


@pytest.fixture
def untidy(kg):
    kg("desktop.set_rules", rules="[naming_conventions]")
    return kg.entities("Mercury (planet)", "Tides (draft)")


def reported(kg):
    (rule,) = kg("desktop.validate", only=[NAMING])["rules"]
    return sorted(each["entity_name"] for each in rule["violations"]), rule.get("dismissed", 0)


def test_a_dismissed_finding_is_neither_reported_nor_fixed_until_it_is_brought_back(kg, untidy):
    planet, _ = untidy
    assert kg("desktop.dismiss_findings", rule=NAMING, ids=[planet, planet]) == {"changed": 1}
    assert kg("desktop.dismiss_findings", rule=NAMING, ids=[planet]) == {"changed": 0}
    assert reported(kg) == (["Tides (draft)"], 1)
    assert len(kg("desktop.validate", only=["desktop/orphans"])["rules"][0]["violations"]) == 2
    assert kg("desktop.fix")["fixed"] == 1
    passed = kg("desktop.validate", strict=True, format="text")
    assert passed["summary"]["passed"]
    assert f"{NAMING} (1 dismissed)" in passed["text"]
    kg("desktop.dismiss_findings", rule=NAMING, ids=[planet], bring_back=True)
    assert reported(kg) == (["Mercury (planet)"], 0)


def test_it_is_a_step_that_outlasts_a_restart_and_is_undone(kg, untidy):
    before = kg.contents()
    kg("desktop.dismiss_findings", rule=NAMING, ids=list(untidy))
    kg.restart()
    assert kg.history()["steps"][0]["name"] == "Dismiss 2 findings: Untidy names"
    assert reported(kg) == ([], 2)
    kg("desktop.undo")
    assert kg.contents() == before


def test_erasing_a_record_takes_its_dismissals(kg, untidy):
    planet, tides = untidy
    kg("desktop.dismiss_findings", rule=NAMING, ids=[planet, tides])
    kg("delete", id=planet)
    kg("desktop.erase", ids=[planet])
    assert kg.read(health.dismissed) == {NAMING: {tides}}


def test_an_unknown_rule_or_record_is_refused(kg, untidy):
    with pytest.raises(KhiveError, match="no rule 'naming' is on"):
        kg("desktop.dismiss_findings", rule="naming", ids=list(untidy))
    with pytest.raises(KhiveError, match="not found"):
        kg("desktop.dismiss_findings", rule=NAMING, ids=[untidy[0], NO_SUCH_ID])
    assert kg.read(health.dismissed) == {}
