LIBRARY = """
@article{long, title={Boosting a weak learner by majority}, author={Berg, Ola}, year=1995, pages={256--285},
  journal={Information and Computation}}
@inproceedings{short, title={Boosting a weak learner by majority}, author={Berg, Ola}, year=1990, pages={202--216},
  booktitle={Computational Learning Theory}}
"""


def test_versions_are_listed_apart_and_linked_in_one_step(kg, tmp_path):
    (path := tmp_path / "library.bib").write_text(LIBRARY)
    kg("desktop.import", paths=[str(path)])
    found, before = kg("desktop.duplicates"), kg.contents()
    assert found["groups"] == []
    ((reasons, (short, long)),) = [(each["reasons"], each["members"]) for each in found["versions"]]
    assert (short["properties"]["citation_key"], "venues differ" in reasons) == ("short", True)

    (edge_id,) = kg("desktop.link_versions", works=[[short["id"], long["id"]]])["edge_ids"]
    edge = kg.get(id=edge_id)
    assert (edge["source_id"], edge["own_relation"], edge["target_id"]) == (long["id"], "version of", short["id"])
    assert kg("desktop.duplicates") == {"groups": [], "versions": []}
    kg.undo()
    assert kg.contents() == before


def test_the_owners_own_word_is_used_as_it_is_and_one_version_is_refused(kg):
    kg("desktop.define_relation", name="Version Of", symmetric=True)
    first, second = kg.entities("Draft", "Final", kind="document")
    assert "two different" in str(kg.refused("desktop.link_versions", works=[[first, second], [first, first]]))
    (edge_id,) = kg("desktop.link_versions", works=[[first, second]])["edge_ids"]
    assert kg.get(id=edge_id)["own_relation"] == "Version Of"
