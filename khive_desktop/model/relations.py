"""The 20 relations, the base table of legal ends, and the rules for an edge's metadata."""

import re
from functools import lru_cache
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json, check_properties


class Relation(NamedTuple):
    """`pairs` lists the legal entity kinds as `source>target`, where `*` is any kind."""

    category: str
    meaning: str
    pairs: str
    symmetric: bool = False


_EVIDENCE = "concept>concept document>concept dataset>concept artifact>concept"

RELATIONS = {
    "contains": Relation(
        "structure", "houses it", "concept>concept project>project project>artifact org>project org>service"
    ),
    "part_of": Relation("structure", "is a member or piece of it", "concept>concept project>project project>org"),
    "instance_of": Relation("structure", "is one example of it", "*>concept service>project"),
    "links_to": Relation("structure", "refers to it, with no further claim", "document>document"),
    "located_in": Relation("structure", "is found there", "concept>concept org>concept"),
    "extends": Relation("derivation", "builds on it", "concept>concept"),
    "variant_of": Relation("derivation", "is a modified form of it", "concept>concept artifact>artifact"),
    "introduced_by": Relation(
        "derivation",
        "was first described in it, or authored by it",
        "concept>document concept>person concept>org artifact>document project>document service>document "
        "document>person document>org",
    ),
    "supersedes": Relation(
        "derivation",
        "replaces it",
        "concept>concept document>document artifact>artifact service>service dataset>dataset",
    ),
    "derived_from": Relation(
        "provenance",
        "was produced from it",
        "artifact>dataset artifact>document artifact>project artifact>artifact document>document",
    ),
    "precedes": Relation(
        "temporal",
        "comes before it",
        "document>document dataset>dataset artifact>artifact service>service project>project",
    ),
    "depends_on": Relation(
        "dependency",
        "cannot work without it",
        "project>project service>project service>service service>artifact service>dataset artifact>project "
        "artifact>service document>document",
    ),
    "enables": Relation("dependency", "makes it possible", "concept>concept service>concept dataset>concept"),
    "implements": Relation("implementation", "puts it into practice", "project>concept service>concept"),
    "competes_with": Relation(
        "lateral", "is an alternative to it", "concept>concept project>project service>service org>org", True
    ),
    "composed_with": Relation("lateral", "is used together with it", "concept>concept project>project", True),
    "annotates": Relation("annotation", "comments on it", ""),
    "supports": Relation("epistemic", "is evidence for it", _EVIDENCE),
    "refutes": Relation("epistemic", "is evidence against it", _EVIDENCE),
    "owns": Relation("ownership", "holds a stake in it", "person>org org>org"),
}

#: The relation that may join any two entities.
PLAIN_LINK = "links_to"

_SPELLINGS = {name.replace("_", joint): name for name in RELATIONS for joint in ("_", "-", "")}

DEPENDENCY_KINDS = ("build", "runtime", "data", "artifact", "tooling", "normative")
IMPLIED_DEPENDENCY_KINDS = {
    ("project", "project"): "build",
    ("service", "service"): "runtime",
    ("service", "dataset"): "data",
    ("service", "artifact"): "artifact",
    ("artifact", "project"): "tooling",
    ("artifact", "service"): "tooling",
    ("document", "document"): "normative",
}


def known_relation(text: str) -> str | None:
    return _SPELLINGS.get(text.strip().lower())


@lru_cache(maxsize=1024)
def relation_in_words(words: str) -> str | None:
    """As `known_relation`, for a file's own wording, such as "part of"."""
    return known_relation(re.sub(r"\s+", "_", words))


def parse_relation(text: str) -> str:
    if relation := known_relation(text):
        return relation
    raise InvalidInput(f"unknown relation {text!r}; valid: {', '.join(RELATIONS)}", field="relation")


def check_metadata(relation: str, metadata: Json | None) -> None:
    if not metadata:
        return
    check_properties(metadata, "metadata")
    if not isinstance(metadata.get("optional", False), bool):
        raise InvalidInput("an edge's 'optional' must be true or false", field="metadata")
    if "dependency_kind" in metadata:
        if relation != "depends_on":
            raise InvalidInput(f"dependency_kind belongs on depends_on only, not on {relation}", field="metadata")
        if metadata["dependency_kind"] not in DEPENDENCY_KINDS:
            raise InvalidInput(f"dependency_kind must be one of: {', '.join(DEPENDENCY_KINDS)}", field="metadata")
