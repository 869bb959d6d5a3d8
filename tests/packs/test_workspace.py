import pytest

from khive_desktop import BootError
from khive_desktop.model.ontology import End
from tests.packs.client import AGENT, Client

VERSIONED = {"schema_version": 1}


@pytest.mark.parametrize("properties", [{}, *({"schema_version": each} for each in (None, 1.0, "1", True))])
def test_the_version_must_be_an_integer_on_every_road(kg, properties):
    made, other = (kg.entity(name, "workspace", properties=VERSIONED) for name in ("Thesis", "Thesis 2"))
    draft = {"kind": "workspace", "name": "W", "properties": properties}
    patch = {"properties": properties} if properties else {"remove_properties": ["schema_version"]}
    errors = [
        kg.refused("create", **draft),
        kg.refused("create", items=[draft]),
        kg.refused("update", id=made, **patch),
    ]
    subgraph = {"kind": "add_subgraph", "entities": [draft]}
    errors.append(kg.refused("propose", title="t", description="d", changeset=subgraph))
    errors += [kg.refused("desktop.merge", into_id=made, from_ids=[other], **patch) for _ in properties]
    assert all(error.code == "invalid_input" and "schema_version" in error.reason for error in errors)
    proposal = kg.proposal({"kind": "add_entity", "entity": draft}, by=AGENT)
    kg.review(id=proposal, decision="approve")
    assert "schema_version" in kg.get(id=proposal)["apply_error"]
    assert kg.names() == ["Thesis", "Thesis 2"]


def test_a_workspace_contains_work_items_and_no_other_note(kg):
    made = kg.entity("Thesis", "workspace", properties=VERSIONED | {"filesystem_path": "/no/such/folder"})
    assert kg.edge(made, "contains", kg("gtd.assign", title="Write")["id"])
    assert kg.refused("link", source_id=made, relation="contains", target_id=kg.note("n")).code == "invalid_input"
    allows = kg.registry.runtime.ontology.allows
    members = ("task", "commit", "issue", "pull_request", "session")
    assert all(allows("contains", End("entity", "workspace"), End("note", kind)) for kind in members)
    assert "unknown kind" in kg.refused("create", kind="session", content="x").reason
    assert "colour" in kg.refused("create", kind="workspace", name="W", properties=VERSIONED, colour="red").reason
    assert kg.verbs()["pack_counts"]["workspace"] == 0


def test_it_requires_the_packs_that_own_its_kinds():
    with pytest.raises(BootError, match=r"gtd.*git") as failure:
        Client(packs=["kg", "workspace"])
    assert failure.value.problem == "missing_pack_dependencies"


def test_converting_importing_and_watching_give_a_version(kg, tmp_path):
    kg("desktop.reclassify", id=kg.entity("Converted", properties={"schema_version": "beta"}), kind="workspace")
    (table := tmp_path / "nodes.csv").write_text("name,kind,schema_version\nPlain,workspace,\nThird,workspace,3\n")
    kg.take(table)
    (tmp_path / "vault" / "Spaces").mkdir(parents=True)
    (tmp_path / "vault" / "Spaces" / "Watched.md").write_text("Text")
    rule = {"by": "folder", "value": "Spaces", "kind": "workspace"}
    kg("desktop.add_folder", path=str(tmp_path / "vault"), kinds=[rule])
    versions = {each["name"]: each["properties"]["schema_version"] for each in kg.items("workspace")}
    assert versions == {"Converted": 1, "Plain": 1, "Third": 3, "Watched": 1}
    assert kg.get(id="Converted")["properties"]["former_schema_version"] == "beta"
