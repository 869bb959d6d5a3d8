"""The kinds, subtypes and endpoint rules that `kg` declares."""

from khive_desktop.model.ontology import EndpointRule, EntityType

ENTITY_KINDS = {
    "concept": (),
    "document": ("doc", "paper"),
    "dataset": ("data", "benchmark"),
    "project": ("repo", "crate", "library", "lib"),
    "person": ("author", "researcher"),
    "org": ("organization", "organisation", "lab", "company"),
    "artifact": ("art",),
    "service": ("svc",),
    "resource": ("atom", "runbook", "template", "prompt", "skill", "tool"),
}

NOTE_KINDS = ("observation", "insight", "question", "decision", "reference", "head")

# Each word is a subtype, followed by its aliases after slashes.
_SUBTYPES = {
    "concept": """
        algorithm/algo technique architecture/arch model_family/model theory research_gap/gap design_pattern/pattern
        mathematical_operation/math_op metric objective/loss theorem/lemma/proposition/corollary definition/def
        structure/inductive/struct/class instance axiom goal/proof_goal module/mod/namespace function/fn/func/method
        datatype/enum/record/type_alias interface/trait/protocol
    """,
    "document": """
        paper/preprint/article report research_report blog_post/blog book specification/spec documentation/docs thesis
        note summary handoff transcript other
    """,
    "dataset": "benchmark corpus training_set/train_set evaluation_set/eval_set test_set synthetic_dataset/synthetic",
    "project": "library/lib framework tool application/app repository/repo",
    "org": """
        academic_institution/university/uni company research_lab/lab nonprofit government_agency/gov_agency consortium
        standards_body
    """,
    "artifact": "checkpoint/ckpt snapshot export embedding_index/embed_index state_bundle profile",
    "service": """
        inference_engine retrieval_engine embedding_engine api/endpoint database/db search_engine mcp_server/mcp
    """,
}

ENTITY_TYPES = tuple(
    EntityType(kind, name, tuple(aliases))
    for kind, words in _SUBTYPES.items()
    for name, *aliases in (word.split("/") for word in words.split())
)

ENDPOINT_RULES = (
    EndpointRule("part_of", "person", "org"),
    EndpointRule("part_of", "person", "project"),
    EndpointRule("part_of", "org", "org"),
    EndpointRule("instance_of", "person", "org"),
    EndpointRule("instance_of", "person", "project"),
    EndpointRule("contains", "org", "org"),
    EndpointRule("depends_on", "org", "org"),
    EndpointRule("enables", "org", "org"),
    EndpointRule("precedes", "org", "org"),
    EndpointRule("precedes", "note:decision", "note:decision"),
)
