from itertools import groupby, product

import pytest

from khive_desktop import EndpointRule, InvalidInput, Pack, open_store
from khive_desktop.model.merging import names_alike
from khive_desktop.model.ontology import End
from khive_desktop.model.relations import RELATIONS, parse_relation

# Every legal edge between entities under `kg` alone, by its source. Any kind may also be an instance of a concept.
LEGAL = {
    "concept": {
        "concept": "contains part_of located_in extends variant_of supersedes enables competes_with composed_with "
        "supports refutes",
        "document": "introduced_by",
        "person": "introduced_by",
        "org": "introduced_by",
    },
    "document": {
        "document": "links_to supersedes derived_from precedes depends_on",
        "person": "introduced_by",
        "org": "introduced_by",
        "concept": "supports refutes",
    },
    "dataset": {"dataset": "supersedes precedes", "concept": "enables supports refutes"},
    "project": {
        "project": "contains part_of precedes depends_on competes_with composed_with",
        "artifact": "contains",
        "org": "part_of",
        "document": "introduced_by",
        "concept": "implements",
    },
    "person": {"org": "owns part_of instance_of", "project": "part_of instance_of"},
    "org": {
        "project": "contains",
        "service": "contains",
        "concept": "located_in",
        "org": "competes_with owns part_of contains depends_on enables precedes",
    },
    "artifact": {
        "artifact": "variant_of supersedes derived_from precedes",
        "document": "introduced_by derived_from",
        "dataset": "derived_from",
        "project": "derived_from depends_on",
        "service": "depends_on",
        "concept": "supports refutes",
    },
    "service": {
        "project": "instance_of depends_on",
        "document": "introduced_by",
        "service": "supersedes precedes depends_on competes_with",
        "artifact": "depends_on",
        "dataset": "depends_on",
        "concept": "enables implements",
    },
    "resource": {},
}


# By kind: its aliases, its subtypes that have none, and each other subtype by the aliases that stand for it.
WORDS = {
    "concept": (
        "",
        "technique theory metric instance axiom",
        "algo=algorithm arch=architecture model=model_family gap=research_gap pattern=design_pattern loss=objective "
        "math_op=mathematical_operation lemma=proposition=corollary=theorem def=definition proof_goal=goal "
        "inductive=struct=class=structure mod=namespace=module fn=func=method=function "
        "enum=record=type_alias=datatype trait=protocol=interface",
    ),
    "document": (
        "doc paper",
        "report research_report book thesis note summary handoff transcript other",
        "preprint=article=paper blog=blog_post spec=specification docs=documentation",
    ),
    "dataset": (
        "data benchmark",
        "benchmark corpus test_set",
        "train_set=training_set eval_set=evaluation_set synthetic=synthetic_dataset",
    ),
    "project": ("repo crate library lib", "framework tool", "lib=library app=application repo=repository"),
    "person": ("author researcher", "", ""),
    "org": (
        "organization organisation lab company",
        "company nonprofit consortium standards_body",
        "university=uni=academic_institution lab=research_lab gov_agency=government_agency",
    ),
    "artifact": ("art", "snapshot export state_bundle profile", "ckpt=checkpoint embed_index=embedding_index"),
    "service": (
        "svc",
        "inference_engine retrieval_engine embedding_engine search_engine",
        "endpoint=api db=database mcp=mcp_server",
    ),
    "resource": ("atom runbook template prompt skill tool", "", ""),
}


def ontology_of(*packs):
    with open_store(packs=packs) as registry:
        return registry.runtime.ontology


@pytest.mark.parametrize("packs", [("kg",), ("kg", "desktop")])
def test_the_contract_between_entities(packs):
    ontology = ontology_of(*packs)
    assert set(ontology.entity_kinds) == set(LEGAL)
    for source, target in product(LEGAL, LEGAL):
        wanted = set(LEGAL[source].get(target, "").split())
        wanted |= {"instance_of"} if target == "concept" else set()
        wanted |= {"links_to"} if "desktop" in packs else set()
        assert set(ontology.legal_relations(End("entity", source), End("entity", target))) == wanted, (source, target)


def test_every_word_for_a_kind_or_a_subtype():
    ontology = ontology_of("kg")
    assert ontology.note_kinds == ("observation", "insight", "question", "decision", "reference", "head")
    for kind, (aliases, plain, aliased) in WORDS.items():
        meant = {word: words.split("=")[-1] for words in f"{plain} {aliased}".split() for word in words.split("=")}
        assert {word: ontology.types.resolve(kind, word) for word in meant} == meant
        assert set(ontology.types.of_kind(kind)) == set(meant.values())
        assert [ontology.entity_kind(word) for word in aliases.split()] == [
            (kind, meant.get(w)) for w in aliases.split()
        ]


def test_the_contract_for_notes():
    legal = ontology_of().legal_relations
    decision, question, concept = End("note", "decision"), End("note", "question"), End("entity", "concept")
    assert legal(decision, decision) == ["supersedes", "precedes", "annotates"]
    assert legal(decision, question) == ["supersedes", "annotates"]
    assert legal(decision, concept) == legal(decision, End("edge")) == legal(decision, End("event")) == ["annotates"]
    assert legal(concept, decision) == legal(End("edge"), concept) == []


def test_a_pack_adds_pairs_by_subtype_but_never_for_supersedes():
    class Citing(Pack):
        name = "citing"
        intentionally_verbless = True
        endpoint_rules = tuple(EndpointRule(name, "document/paper", "person") for name in ("extends", "supersedes"))

    legal, person = ontology_of("kg", Citing).legal_relations, End("entity", "person")
    assert legal(End("entity", "document", "paper"), person) == ["extends", "introduced_by"]
    assert legal(End("entity", "document", "book"), person) == ["introduced_by"]


def test_there_are_twenty_relations_in_ten_categories():
    assert (len(RELATIONS), len({relation.category for relation in RELATIONS.values()})) == (20, 10)
    by_category = groupby(RELATIONS, lambda name: RELATIONS[name].category)
    assert "; ".join(f"{category} {' '.join(names)}" for category, names in by_category) == (
        "structure contains part_of instance_of links_to located_in; "
        "derivation extends variant_of introduced_by supersedes; provenance derived_from; temporal precedes; "
        "dependency depends_on enables; implementation implements; lateral competes_with composed_with; "
        "annotation annotates; epistemic supports refutes; ownership owns"
    )
    assert [name for name in RELATIONS if RELATIONS[name].symmetric] == ["competes_with", "composed_with"]
    assert {parse_relation(text) for text in ("part_of", "Part-Of", "PARTOF", " part_of ")} == {"part_of"}


@pytest.mark.parametrize("text", ["part of", "part.of", "part__of", "related_to", ""])
def test_any_other_relation_is_refused_with_the_list(text):
    with pytest.raises(InvalidInput, match="valid: contains, part_of"):
        parse_relation(text)


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("LoRA", "lora adapters", True),
        ("LoRA", "Low-Rank Adaptation", False),
        (" A  i ", "a I", True),
        ("AI", "ai", True),
        ("AI", "AI safety", False),
        ("abcd", "xbcd", True),
        ("abcde", "xycde", False),
        (" ", " ", False),
    ],
)
def test_the_name_guard(first, second, alike):
    assert names_alike(first, second) == names_alike(second, first) == alike
