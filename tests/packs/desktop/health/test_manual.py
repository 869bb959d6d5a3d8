import re
from pathlib import Path

from tests.packs.client import Client
from tests.packs.desktop.health.graphs import failed

MANUAL = (Path(__file__).parents[4] / "docs" / "reference" / "validation.md").read_text("utf-8")


def example(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def test_the_manuals_rules_load_and_it_names_every_rule_in_order(check):
    report = check(notes=[], rules=example("toml").replace("enabled = false", ""))
    assert failed(report) == {}
    built_in = [rule["id"] for rule in report["rules"] if rule["id"] != "people-need-a-bio"]
    assert re.findall(r"^\| `([a-z/-]+)` \| (?:error|warning|info) \|(?! Store only)", MANUAL, re.MULTILINE) == built_in


def test_the_manuals_pack_finds_and_fixes():
    exec(example("python"), names := {"__name__": "books"})
    with Client(packs=["kg", "desktop", names["Books"]]) as kg:
        book = kg.entity("Emma", "document")
        kg("desktop.fix")
        assert kg.get(id=book)["properties"] == {"rating": 0}
