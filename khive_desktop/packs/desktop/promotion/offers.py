"""Which tags and labels look like kinds and relations, and what each would become."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from khive_desktop.model.errors import REFUSALS
from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.own_words import Meant, Sort, Vocabulary, Word, word_key
from khive_desktop.packs.desktop.adoption import MOST_WORDS, reads_as_a_word
from khive_desktop.packs.desktop.pages.folders.folder import all_folders
from khive_desktop.packs.desktop.pages.folders.keys import OF_THE_PAGE
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX
from khive_desktop.store import health, promotion
from khive_desktop.store.reader import Reader
from khive_desktop.store.vocabulary import DEFAULT_KIND, checked_word, read_vocabulary

#: Dismissed offers are kept with the findings of validation, as if this were their rule.
DISMISSED = "desktop/promotions"


class Offer(NamedTuple):
    """`text` is the commonest spelling of the tag or label. `records` are how many would get the word `name`."""

    sort: Sort
    text: str
    records: int
    name: str
    base: str
    is_new: bool


def mark_of(sort: Sort, text: str) -> str:
    """What a dismissal holds. Not the word itself, which would outlive the erasure of its records."""
    return hashlib.blake2b(f"{sort} {word_key(text)}".encode(), digest_size=8).hexdigest()


def offers(reader: Reader, ontology: Ontology) -> list[Offer]:
    """Kinds first, and the commonest first."""
    words = read_vocabulary(reader)
    dismissed = health.dismissed(reader).get(DISMISSED, set())
    found = [*_of_tags(reader, ontology, words), *_of_labels(reader, ontology, words)]
    open_ = (offer for offer in found if offer.records and mark_of(offer.sort, offer.text) not in dismissed)
    return sorted(open_, key=lambda offer: (offer.sort, -offer.records, offer.text))


def usual_base(ontology: Ontology, name: str, commonest: str) -> str:
    """For a new kind, whose entities are mostly of that one."""
    bound = ontology.kinds_behind(name) or [commonest]
    return commonest if commonest in bound else bound[0]


def takes_the_kind(kind: str, base: str) -> bool:
    """An entity of another kind was made so on purpose, unless that is the one that an import gives by default."""
    return kind in (base, DEFAULT_KIND)


def fits(ontology: Ontology, meant: Meant, source: End, target: End) -> bool:
    return ontology.allows(meant.base, *((target, source) if meant.is_inverse else (source, target)))


def _as_new(words: Vocabulary, ontology: Ontology, sort: Sort, text: str, base: str) -> Word | None:
    with suppress(*REFUSALS):
        return checked_word(words, ontology, Word(0, sort, text, base)) if reads_as_a_word(text) else None
    return None


def _of_tags(reader: Reader, ontology: Ontology, words: Vocabulary) -> Iterator[Offer]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for tag, kind, count in promotion.tag_counts(reader):
        spellings[word_key(tag)][tag] += count
        kinds[word_key(tag)][kind] += count
    likely = {*_imported_as_kinds(reader), *_in_folder_rules(reader)} if kinds else set()
    for key, counts in kinds.items():
        text = spellings[key].most_common(1)[0][0]
        word = words.kind(text)
        if word is None and key in likely:
            word = _as_new(words, ontology, "kind", text, usual_base(ontology, text, counts.most_common(1)[0][0]))
        if word:
            records = sum(count for kind, count in counts.items() if takes_the_kind(kind, word.base))
            yield Offer("kind", text, records, word.name, word.base, not word.seq)


def _imported_as_kinds(reader: Reader) -> Iterator[str]:
    """An import put a row's word for its kind after its tags. Such words are last in every row, and cover most."""
    rows: dict[tuple[str, str], list[tuple[list[str], int]]] = defaultdict(list)
    for source, kind, tags, count in promotion.imported_tags(reader, SOURCE_PREFIX):
        rows[source, kind].append((list(map(word_key, tags)), count))
    for given in rows.values():
        last = {tags[-1] for tags, _ in given if tags} - {tag for tags, _ in given for tag in tags[:-1]}
        covered = sum(count for tags, count in given if tags and tags[-1] in last)
        if len(last) <= MOST_WORDS and 2 * covered >= sum(count for _, count in given):
            yield from last


def _in_folder_rules(reader: Reader) -> Iterator[str]:
    for folder in all_folders(reader):
        yield from (word_key(rule.value.strip("/# ")) for rule in folder.kinds if rule.by == "tag")


def _of_labels(reader: Reader, ontology: Ontology, words: Vocabulary) -> Iterator[Offer]:
    uses: dict[str, list[tuple[str, str, End, End, int]]] = defaultdict(list)
    for use in promotion.label_counts(reader):
        uses[word_key(use[0])].append(use)
    # Among hundreds, only those that are common can be a vocabulary.
    least = sum(use[-1] for each in uses.values() for use in each) / MOST_WORDS if len(uses) > MOST_WORDS else 0
    for key, used in uses.items():
        spellings: Counter[str] = Counter()
        relations: Counter[str] = Counter()
        for label, relation, _, _, count in used:
            spellings[label] += count
            relations[relation] += count
        text = spellings.most_common(1)[0][0]
        meant = known = words.meant(text)
        if known is None and key not in OF_THE_PAGE and spellings.total() >= least:
            word = _as_new(words, ontology, "relation", text, relations.most_common(1)[0][0])
            meant = word and Meant(word.base, word.name)
        if meant and meant.own:
            records = sum(count for _, _, source, target, count in used if fits(ontology, meant, source, target))
            yield Offer("relation", text, records, text if meant.is_inverse else meant.own, meant.base, known is None)
