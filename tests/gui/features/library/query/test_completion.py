from khive_desktop.gui.features.library.query.completion import offers_at


def test_what_is_offered_depends_on_the_place(registry):
    expected = {
        "MATCH (a:pr^": ["project"],
        "MATCH (a:OBS^)": ["observation"],
        "MATCH (a:person^": [],
        "MATCH (a)-[e:en^": ["enables"],
        "MATCH (a)-[:enables|ex^]->(b)": ["extends"],
        "MATCH (a {n^": ["name"],
        "MATCH (a {name: ^": [],
        "MATCH (a {name: 'x:^": [],
        "MATCH (a)-[e]->(b) WHERE e.^": ["relation", "weight"],
        "MATCH (a)-[e]->(b) RETURN e.s^": ["source"],
        "MATCH (a:concept) WHERE a.c^": ["created_at"],
        "MATCH (a:note) WHERE a.co^": ["content"],
        "MATCH (a) WHERE a.properties.^": [],
        "MATCH (a) WHERE a.properties.a.^": [],
        "MATCH (a) WHERE b.^": [],
        "MATCH (a) WHERE a.salience > 0.^": [],
        "SELECT ?a WHERE { ?a a :da^": ["dataset"],
        "SELECT ?a WHERE { ?a :en^": ["enables", "entity_type"],
        "SELECT ?a WHERE { ?a a :dataset .^": [],
        "^": [],
    }

    def offered(marked):
        _, offers = offers_at(marked.replace("^", ""), marked.index("^"), registry.runtime.ontology)
        return sorted(offer.word for offer in offers)

    assert {marked: offered(marked) for marked in expected} == expected
