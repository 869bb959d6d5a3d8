import json

from tests.packs.desktop.health.graphs import entity, failed, write_graph

NO_STORE = {"KHIVE_DB": None, "KHIVE_PASSPHRASE": None}


def test_files_need_no_store_and_the_status_tells_the_outcome(khive, tmp_path):
    write_graph(tmp_path, [entity(2), entity(1)])
    assert "Passed: 0 errors, 1 warning" in khive("validate", **NO_STORE).stdout
    annotated = khive("validate", ".", "--strict", "--format", "github", "--fix", status=1).stdout
    assert annotated.startswith("::warning file=.khive/kg/entities.ndjson,line=2,title=sort-order::")
    assert annotated.endswith("Sorted entities.ndjson.\n")
    assert failed(json.loads(khive("validate", ".", "--strict", "--format", "json").stdout)) == {}


def test_rules_that_cannot_be_loaded_give_the_status_2(khive, tmp_path):
    write_graph(tmp_path, rules="[naming]")
    refused = khive("validate", ".", "--json", status=2)
    assert "naming is an unknown key" in refused.stderr
    assert json.loads(refused.stdout)["error"]["details"]["reason"] == "rules_not_loaded"
    assert "is YAML" in khive("validate", "--rules", "rules.yaml", status=2).stderr
    assert "cannot read absent.toml" in khive("validate", "--rules", "absent.toml", status=2).stderr


def test_the_store_is_checked_and_its_fix_previewed(khive, kg, tmp_path):
    kg.entity("Tides (draft)")
    (tmp_path / "names.toml").write_text('[naming_conventions]\nseverity = "error"')
    command = ("validate", "--rules", "names.toml", "--fix")
    assert "Would make 1 change:\n  Rename “Tides (draft)” to “Tides”" in khive(*command, "--dry-run", status=1).stdout
    assert kg.names() == ["Tides (draft)"]
    assert "Made 1 change" in khive(*command, status=1).stdout
    assert kg.names() == ["Tides"]
