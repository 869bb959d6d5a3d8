def test_edges_that_become_illegal_turn_into_labelled_links(kg):
    engine, babbage, loom = kg.entity("Engine"), kg.entity("Babbage"), kg.entity("Loom")
    extends, plain = (
        kg.edge(engine, "extends", babbage),
        kg.edge(babbage, "links_to", loom, metadata={"labels": ["saw"]}),
    )
    doubt = kg.note("Did he?", kg.edge(babbage, "variant_of", loom))
    before = kg.contents()
    assert kg("desktop.reclassify", id="Babbage", kind="person")["edges_converted"] == 2
    assert (kg.get(id=extends)["relation"], kg.get(id=extends)["metadata"]) == ("links_to", {"labels": ["extends"]})
    assert kg.get(id=plain)["metadata"] == {"labels": ["saw", "variant of"]}
    assert [edge["target_id"] for edge in kg.items("edge", source_id=doubt)] == [plain]
    kg.undo()
    assert kg.contents() == before


def test_a_subtype_and_a_dependency_kind_are_not_lost(kg):
    paper, spec = kg.entity("Paper", "paper"), kg.entity("Spec", "document")
    edge = kg.edge(paper, "depends_on", spec)
    changed = kg("desktop.reclassify", id=paper, kind="concept")
    assert (changed["entity_type"], changed["tags"]) == (None, ["paper"])
    assert kg.get(id=edge)["metadata"] == {"former_dependency_kind": "normative", "labels": ["depends on"]}


def test_it_is_not_taken_back_under_an_edge_that_needs_the_new_kind(kg):
    ada, acme = kg.entity("Ada"), kg.entity("Acme", "org")
    kg("desktop.reclassify", id=ada, kind="person")
    step = kg.last_step()
    kg.edge(ada, "owns", acme)
    assert "Link “Ada” to “Acme”" in kg.refused("desktop.undo", step=step).reason
    assert "unknown entity kind" in kg.refused("desktop.reclassify", id=ada, kind="wizard").reason


def test_convert_and_merge_is_one_step(kg):
    person, concept, idea = kg.entity("Turing", "person"), kg.entity("Turing"), kg.entity("Computing")
    kg.edge(concept, "extends", idea)
    before = kg.contents()
    assert "kinds person and concept" in kg.refused("desktop.merge", into_id=person, from_ids=[concept]).reason
    merged = kg("desktop.merge", into_id=person, from_ids=[concept], convert=True)
    assert "changes from concept to person" in merged["cautions"][0]
    assert kg.triples() == [("Turing", "links_to", "Computing")]
    kg.undo()
    assert kg.contents() == before
