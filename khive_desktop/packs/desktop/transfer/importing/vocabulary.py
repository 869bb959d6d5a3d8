"""Puts a foreign file's words for kinds and relations into ours, and counts what became of each."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from khive_desktop.formats.records import NodeRow
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.records import Entity
from khive_desktop.model.relations import PLAIN_LINK, parse_relation, relation_in_words
from khive_desktop.model.values import Json, name_key
from khive_desktop.model.workspaces import fitted_to

_WORDS_LISTED = 200


class Vocabulary:
    """`kinds` and `relations` are the user's choices, by the file's word in any letter case; "" stands for none.

    With `remaps`, they also apply to what the same rows gave before.
    """

    def __init__(
        self,
        ontology: Ontology,
        default_kind: str,
        kinds: Mapping[str, str],
        relations: Mapping[str, str],
        *,
        remaps: bool = False,
    ) -> None:
        self.remaps = remaps
        self.ontology = ontology
        self._default_kind = ontology.entity_kind(default_kind)
        self._chosen_kinds = {name_key(word): ontology.entity_kind(kind) for word, kind in kinds.items()}
        self._chosen_relations = {name_key(word): parse_relation(relation) for word, relation in relations.items()}
        self._kind = lru_cache(maxsize=1024)(self._find_kind)
        self._relation = lru_cache(maxsize=4096)(self._find_relation)
        self._kinds_seen: Counter[str] = Counter()
        self._relations_seen: Counter[tuple[str, str]] = Counter()

    def fields(self, row: NodeRow) -> Json:
        """The row in our vocabulary, without its empty fields."""
        word = row.kind or ""
        self._kinds_seen[word] += 1
        kind, entity_type, tags = self._kind(word)
        if row.entity_type and (subtype := self.ontology.types.find(kind, row.entity_type)):
            entity_type = subtype
        elif row.entity_type:
            tags = (*tags, row.entity_type)
        fields: Json = {"name": row.name, "kind": kind}
        if entity_type:
            fields["entity_type"] = entity_type
        if row.description:
            fields["description"] = row.description
        if tags or row.tags:
            fields["tags"] = list(dict.fromkeys((*row.tags, *tags)))
        if row.aliases:
            fields["aliases"] = tidy_aliases(row.name, [{"alias": alias, "origin": "caller"} for alias in row.aliases])
        properties = fitted_to(kind, row.properties) or {}
        if row.key is not None and row.key_is_id:
            if properties.get("source_id", row.key) != row.key:
                properties = properties | {"source_id (column)": properties["source_id"]}
            properties = properties | {"source_id": row.key}
        if properties:
            fields["properties"] = properties
        return fields

    def relation(self, word: str | None, source: Entity, target: Entity) -> str:
        relation = self._relation(word or "", source.kind, source.entity_type, target.kind, target.entity_type)
        self._relations_seen[word or "", relation] += 1
        return relation

    def to_json(self) -> Json:
        """The commonest words, each with its rows, what it stands for, and whether it is kept as a tag or label.

        `unfit` rows have ends that the relation cannot join.
        """
        rows: Counter[str] = Counter()
        for (word, _), count in self._relations_seen.items():
            rows[word] += count
        kinds = []
        relations = []
        for word, count in (+self._kinds_seen).most_common(_WORDS_LISTED):
            kind, _, tags = self._kind(word)
            kinds.append({"word": word, "rows": count, "as": kind, "is_kept": bool(tags)})
        for word, count in rows.most_common(_WORDS_LISTED):
            meant = self._meant(word)
            is_kept = bool(word) and relation_in_words(word) != meant
            unfit = count - self._relations_seen[word, meant]
            relations.append({"word": word, "rows": count, "as": meant, "is_kept": is_kept, "unfit": unfit})
        return {"kinds": kinds, "relations": relations}

    def _find_kind(self, word: str) -> tuple[str, str | None, tuple[str, ...]]:
        """The kind, the subtype that it implies, and the file's word as a tag if the kind does not say the same."""
        own = self.ontology.find_entity_kind(word)
        kind, entity_type = self._chosen_kinds.get(name_key(word)) or own or self._default_kind
        if own and own[0] == kind:
            return kind, entity_type or own[1], ()
        return kind, entity_type, (word,) if word else ()

    def _meant(self, word: str) -> str:
        return self._chosen_relations.get(name_key(word)) or relation_in_words(word) or PLAIN_LINK

    def _find_relation(self, word: str, kind: str, subtype: str | None, to_kind: str, to_subtype: str | None) -> str:
        meant = self._meant(word)
        is_legal = self.ontology.allows(meant, End("entity", kind, subtype), End("entity", to_kind, to_subtype))
        return meant if is_legal else PLAIN_LINK
