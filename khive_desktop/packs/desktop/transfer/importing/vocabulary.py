"""Decides what a file's words for kinds and relations become, and counts the rows of each."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from khive_desktop.formats.packed_rows import column
from khive_desktop.formats.records import EdgeRow, FileRows, NodeRow
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.ontology import End, KindMeant, Ontology
from khive_desktop.model.own_words import Meant, Sort, Word, word_key
from khive_desktop.model.relations import PLAIN_LINK, known_relation, relation_in_words
from khive_desktop.model.values import Json, name_key
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.desktop.adoption import MOST_WORDS, Adoption, meant_by
from khive_desktop.packs.desktop.transfer.importing.claims import BriefEntity
from khive_desktop.store.transaction import Transaction

_WORDS_LISTED = 200
_KEPT_AS = {"kind": "tags", "relation": "labels"}


class Vocabulary:
    """`kinds` and `relations` are the user's choices, by the file's word in any letter case; "" stands for none.

    A choice is a word that the store has, or a new one as `BASE/WORD`. With `remaps`, the choices also apply to what
    the same rows gave before.
    """

    def __init__(
        self,
        tx: Transaction,
        ontology: Ontology,
        default_kind: str,
        kinds: Mapping[str, str],
        relations: Mapping[str, str],
        *,
        remaps: bool = False,
    ) -> None:
        self.remaps = remaps
        self.ontology = ontology
        self.words = Adoption(tx, ontology)
        self._default_kind = self.words.chosen_kind(default_kind)
        self._chosen_kinds = {name_key(word): self.words.chosen_kind(kind) for word, kind in kinds.items()}
        self._chosen_relations = {name_key(word): self._chosen_relation(each) for word, each in relations.items()}
        #: What each of the files' words stands for, if it is or becomes a word of the store's.
        self._kinds: dict[str, KindMeant] = {}
        self._relations: dict[str, Meant] = {}
        self._kind = lru_cache(maxsize=1024)(self._find_kind)
        self._relation = lru_cache(maxsize=4096)(self._find_relation)
        self._kinds_seen: Counter[tuple[str, str]] = Counter()
        self._relations_seen: Counter[tuple[str, str, Meant]] = Counter()

    def _chosen_relation(self, text: str) -> Meant:
        base, _, name = text.partition("/")
        if name and (relation := known_relation(base)) and not self.words.known.relation(text):
            word = self.words.agreed(Word(0, "relation", name, relation))
            return Meant(word.base, word.name, symmetric=word.symmetric)
        return self.words.known.parse_relation(text)

    def survey(self, file: FileRows) -> list[str]:
        """Takes a sheet's new words for own ones, before any row is read. Says where there are too many."""
        of_nodes = dict.fromkeys(zip(column(file.nodes, "kind"), column(file.nodes, "own_kind"), strict=True))
        of_edges = dict.fromkeys(zip(column(file.edges, "relation"), column(file.edges, "own_relation"), strict=True))
        kinds = {kind: self._default_kind.base for kind, own in of_nodes if kind and not own}
        relations = {relation: PLAIN_LINK for relation, own in of_edges if relation and not own}
        warnings = []
        sorts: tuple[tuple[Sort, dict[str, str]], ...] = (("kind", kinds), ("relation", relations))
        for sort, said in sorts:
            if (count := len(set(map(word_key, said)))) <= MOST_WORDS:
                self._adopt(sort, said)
            else:
                kept = f"too many for a vocabulary; the new ones are kept as {_KEPT_AS[sort]}"
                warnings.append(f"{file.place} has {count:,} words for {sort}s, {kept}")
        # A column of own words has been a vocabulary, however many it holds.
        self._adopt("kind", {own: self._kind(kind or "")[0].base for kind, own in of_nodes if own})
        self._adopt("relation", {own: self._meant(relation or "").base for relation, own in of_edges if own})
        self._kind.cache_clear()
        return warnings

    def _adopt(self, sort: Sort, bases: Mapping[str, str]) -> None:
        for text, base in bases.items():
            if sort == "relation":
                is_settled = name_key(text) in self._chosen_relations or self.words.known.meant(text)
                if not is_settled and (word := self.words.offer(sort, text, base)):
                    self._relations[text] = Meant(word.base, word.name, symmetric=word.symmetric)
            elif name_key(text) not in self._chosen_kinds and not self._known_kind(text):
                bound = self.ontology.kinds_behind(text) or [base]
                if word := self.words.offer(sort, text, base if base in bound else bound[0]):
                    self._kinds[text] = KindMeant(word.base, None, word.name)

    def fields(self, row: NodeRow) -> Json:
        """The row in our vocabulary, without its empty fields."""
        said = (row.own_kind, row.kind or "") if row.own_kind else (row.kind or "", "")
        self._kinds_seen[said] += 1
        (kind, entity_type, own_kind), tags = self._kind(*said)
        if row.entity_type and (subtype := self.ontology.types.find(kind, row.entity_type)):
            entity_type = subtype
        elif row.entity_type:
            tags = (*tags, row.entity_type)
        fields: Json = {"name": row.name, "kind": kind}
        if own_kind:
            fields["own_kind"] = own_kind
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

    def relation(self, row: EdgeRow, source: BriefEntity, target: BriefEntity) -> Meant:
        said = row.word, (row.own_relation and row.relation) or ""
        meant = self._relation(*said, source.kind, source.entity_type, target.kind, target.entity_type)
        self._relations_seen[*said, meant] += 1
        return meant

    def to_json(self) -> Json:
        """The commonest words, each with its rows, what it stands for, and whether it is kept as a tag or label.

        `as` is khive's word, and `own` the one that refines it. `unfit` rows have ends that the relation cannot join.
        """
        rows: Counter[tuple[str, str]] = Counter()
        for (word, refined, _), count in self._relations_seen.items():
            rows[word, refined] += count
        kinds = []
        relations = []
        for said, count in self._kinds_seen.most_common(_WORDS_LISTED):
            kind, tags = self._kind(*said)
            listed = {"word": said[0], "rows": count, "as": kind.base, "is_kept": bool(tags)}
            kinds.append(listed | self._own("kind", kind.own))
        for said, count in rows.most_common(_WORDS_LISTED):
            word = said[0]
            meant = self._meant(*said)
            is_kept = bool(word) and not meant.own and relation_in_words(word) != meant.base
            unfit = count - self._relations_seen[*said, meant]
            listed = {"word": word, "rows": count, "as": meant.base, "is_kept": is_kept, "unfit": unfit}
            relations.append(
                listed | self._own("relation", meant.own) | ({"is_inverse": True} if meant.is_inverse else {})
            )
        return {"kinds": kinds, "relations": relations}

    def _own(self, sort: Sort, name: str | None) -> Json:
        return {"own": name, "is_new": self.words.is_new(sort, name)} if name else {}

    def _known_kind(self, word: str) -> KindMeant | None:
        is_known = self.ontology.find_entity_kind(word) or self.words.known.kind(word)
        return self.ontology.entity_kind_in(self.words.known, word) if is_known else None

    def _find_kind(self, word: str, refined: str = "") -> tuple[KindMeant, tuple[str, ...]]:
        """With the file's word as a tag, if the kind does not say the same. `refined` is the row's other kind."""
        named = self._known_kind(word) or self._kinds.get(word)
        meant = self._chosen_kinds.get(name_key(word))
        if meant is None and named is None:
            return self._known_kind(refined) or self._default_kind, (word,) if word else ()
        meant = meant or named
        assert meant is not None
        if named and named.base == meant.base and (meant.own or not named.own):
            return meant._replace(implied_type=meant.implied_type or named.implied_type), ()
        return meant, (word,) if word and not meant.own else ()

    def _meant(self, word: str, refined: str = "") -> Meant:
        meant = self._chosen_relations.get(name_key(word)) or self.words.known.meant(word) or self._relations.get(word)
        return meant or meant_by(relation_in_words(refined) or PLAIN_LINK)

    def _find_relation(
        self, word: str, refined: str, kind: str, subtype: str | None, to_kind: str, to_subtype: str | None
    ) -> Meant:
        meant = self._meant(word, refined)
        ends = [End("entity", kind, subtype), End("entity", to_kind, to_subtype)]
        is_legal = self.ontology.allows(meant.base, *(reversed(ends) if meant.is_inverse else ends))
        return meant if is_legal else Meant(PLAIN_LINK)
