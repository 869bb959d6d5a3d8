from khive_desktop.gui.api.properties import Listed
from khive_desktop.gui.features.library.query.completion import Names, offers_at
from khive_desktop.model.own_words import Vocabulary, Word
from khive_desktop.model.property_types import Property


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
        "MATCH (a)-[e]->(b) WHERE e.^": ["own_relation", "properties", "properties.page", "relation", "weight"],
        "MATCH (a)-[e]->(b) RETURN e.s^": ["source"],
        "MATCH (a:concept) WHERE a.c^": ["created_at"],
        "MATCH (a:note) WHERE a.co^": ["content"],
        "MATCH (a) WHERE a.properties.^": ["`year of birth`", "year"],
        "MATCH (a) RETURN max(a.Ye^": ["properties.`year of birth`", "properties.year"],
        "MATCH (a) WHERE a.properties.`year o^": ["`year of birth`"],
        "MATCH (a:note) WHERE a.properties.^": [],
        "MATCH (a)-[e {pa^": ["page"],
        "MATCH (a:fi^": ["`field site`"],
        "MATCH (a)-[:ci^": ["`cited by`", "cites"],
        "MATCH (a) WHERE a.properties.a.^": [],
        "MATCH (a) WHERE b.^": [],
        "MATCH (a) WHERE a.salience > 0.^": [],
        "SELECT ?a WHERE { ?a a :da^": ["dataset"],
        "SELECT ?a WHERE { ?a :en^": ["enables", "entity_type"],
        "SELECT ?a WHERE { ?a a :dataset .^": [],
        "^": [],
    }

    words = [Word(1, "kind", "field site", "concept"), Word(2, "relation", "cites", "links_to", "cited by")]
    counts = {"year": (2, 0, 0), "year of birth": (1, 0, 0), "page": (0, 0, 1)}
    listed = [Listed(Property(name), *holders) for name, holders in counts.items()]
    names = Names(registry.runtime.ontology, Vocabulary(words), listed)

    def offered(marked):
        _, offers = offers_at(marked.replace("^", ""), marked.index("^"), names)
        return sorted(offer.word for offer in offers)

    assert {marked: offered(marked) for marked in expected} == expected
