def use_curation(kg, marker, tmp_path):
    a, b, c, d = kg.entities(*(f"{marker}  twin {n}" for n in "abcd"))
    kg("desktop.duplicates"), kg("desktop.not_duplicates", ids=[a, c])
    kg("desktop.merge_groups", groups=[[a, b]])
    kg("desktop.reclassify", id=c, kind="person")
    kg("desktop.define_kind", name=f"{marker} sort"), kg("desktop.define_relation", name=f"{marker} tie")
    kg("desktop.define_kind", name=f"{marker} other"), kg("desktop.vocabulary")
    kg("desktop.change_word", name=f"{marker} tie", inverse=f"{marker} tied")
    kg("desktop.merge_words", name=f"{marker} other", into=f"{marker} sort")
    kg("desktop.remove_word", name=f"{marker} sort")
    for verb in ("desktop.restore", "desktop.erase"):
        kg.delete(id=d)
        kg(verb, ids=[d])
    changeset = {"kind": "add_subgraph", "entities": [{"kind": "concept", "name": marker}]}
    kg("desktop.review", ids=[proposal := kg.proposal(changeset)], decision="comment", comment=marker)
    kg("desktop.approve_edited", id=proposal, changeset=changeset)
    kg("desktop.set_rules", rules=f"# {marker}"), kg("desktop.rules"), kg("desktop.validate"), kg("desktop.fix")
    kg("desktop.dismiss_findings", rule="desktop/orphans", ids=[c])
    kg("desktop.trust_agent", name=marker), kg("desktop.agents")
