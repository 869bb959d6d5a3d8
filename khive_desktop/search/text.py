"""The text arm of search. No input acts as index syntax: only words are passed on, each in quotes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from khive_desktop.model.records import Node
from khive_desktop.model.text import SYLLABLE, UNSPACED, folded, is_in_word, words_of
from khive_desktop.search.names import Names
from khive_desktop.store import listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, Table

MAX_WORDS = 256
# A longer run without spaces is a sentence, which is unlikely to be found whole.
_LONGEST_PHRASE = 24
_ENDINGS = ("ing", "ation", "ization", "ement", "ment", "ness", "ity", "ical", "ence", "ance", "able", "ive", "ous")
# Most English texts hold these, so ranking by them would read most of the index to change little.
_FILLER = """
    a about also an and are as at be been being between but by can could did do does for from had has have he her his
    how if in into is it its me more most my no not of on only or other our she so such than that the their then there
    these they this those to was we were what when where which who why will with would you your
"""
FILLER_WORDS = frozenset(_FILLER.split())
# A shorter start of a word matches a good part of the index, so it is first tried as the start of a name.
_TELLING_PREFIX = 3
# A longer query has enough other words to find the name by.
_CORRECTED_UP_TO_WORDS = 5
#: Scoring every record that holds so common a word would take most of a search's time.
COMMON_FROM_RECORDS = 10_000
_SIFTED_UP_TO_WORDS = 8


class Matches(NamedTuple):
    """`words` are those to highlight: the query's own, and the corrections of its typos."""

    nodes: list[Node]
    words: list[str]


def _phrases_of(run: str) -> list[str]:
    """Nothing says where its words end, so it gives its overlapping pairs of syllables, or threes of letters.

    The whole run puts first the records that have just that.
    """
    size = 2 if SYLLABLE.match(run) else 3
    parts = [run[at : at + size] for at in range(max(1, len(run) - size + 1))]
    whole = [run] if size < len(run) <= _LONGEST_PHRASE else []
    return [" ".join(phrase) for phrase in (*whole, *parts)]


def words(query: str) -> list[str]:
    """As the index has them."""
    found: list[str] = []
    for word in words_of(query):
        found += _phrases_of(word[:MAX_WORDS]) if UNSPACED.match(word) else [word]
    return found[:MAX_WORDS]


def telling_words(typed: list[str]) -> list[str]:
    return [term for term in typed if term not in FILLER_WORDS] or typed


def _any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term}"' for term in dict.fromkeys(terms))


def completions(word: str) -> list[str]:
    return [word + ending[n:] for ending in _ENDINGS for n in range(1, len(ending)) if word.endswith(ending[:n])]


def _as_prefix(reader: Reader, table: Table[Node], word: str) -> str:
    """The index holds stems, so a word that stops inside its ending ("computi") is also tried with that completed."""
    prefix = f'"{word}"*'
    # The whole word is quicker to ask for.
    if listing.has_match(reader, table, f'"{word}"') or listing.has_match(reader, table, prefix):
        return prefix
    return _any_of(completions(word)) or prefix


def _corrections(
    reader: Reader, table: Table[Node], terms: Sequence[str], unfinished: str | None, names: Names
) -> dict[str, list[str]]:
    """For each word that is nowhere in the table, the words of names that it may be a typo of."""
    found = {}
    for term in filter(names.can_correct, terms):
        if not listing.has_match(reader, table, _any_of([term])):
            is_unfinished = term == unfinished
            if not (is_unfinished and listing.has_match(reader, table, _as_prefix(reader, table, term))):
                found[term] = names.corrections(reader, term, is_unfinished=is_unfinished)
    return found


def _likely(reader: Reader, table: Table[Node], terms: Sequence[str], prefixes: Mapping[str, list[str]]) -> str:
    """All that match but those with nothing more than one common word, if the query has such a word beside others."""
    distinct = list(dict.fromkeys(terms))
    if not 1 < len(distinct) <= _SIFTED_UP_TO_WORDS:
        return ""
    common = [term for term in distinct if listing.has_match(reader, table, _any_of([term]), COMMON_FROM_RECORDS)]
    if not common:
        return ""
    rare = [each for term in distinct if term not in common for each in (_any_of([term]), *prefixes.get(term, ()))]
    return " OR ".join([*rare, *(f'("{one}" AND "{other}")' for one, other in combinations(common, 2))])


def ranked(reader: Reader, table: Table[Node], query: str, where: Filter, limit: int, names: Names) -> Matches:
    seqs, marked = ranked_seqs(reader, table, query, where, limit, names)
    return Matches(listing.records_in_order(reader, table, seqs), marked)


def ranked_seqs(
    reader: Reader, table: Table[Node], query: str, where: Filter, limit: int, names: Names
) -> tuple[list[int], list[str]]:
    """Best first: an entity with exactly this name, then records by BM25, then entities with it inside a name."""
    name, typed = folded(query.strip()), words(query)
    # Punctuation after the last word says that it is finished.
    unfinished = typed[-1] if typed and is_in_word(name[-1:] or " ") else None
    is_vague = unfinished is not None and (len(unfinished) < _TELLING_PREFIX or unfinished in FILLER_WORDS)
    telling = telling_words(typed)
    corrections = (
        _corrections(reader, table, telling, unfinished, names) if len(telling) <= _CORRECTED_UP_TO_WORDS else {}
    )
    terms = [*telling, *(word for meant in corrections.values() for word in meant)]
    found: dict[int, None] = {}

    def add(ranking: listing.Ranking) -> None:
        if len(found) < limit:
            found.update(dict.fromkeys(listing.first_seqs(reader, table, ranking, where, limit)))

    if table is ENTITIES:
        add(listing.by_name([name]))
        if any(corrections.values()):
            add(listing.by_name([" ".join((corrections.get(term) or [term])[0] for term in typed)]))
        if is_vague or len(typed) > 1:
            add(listing.by_start_of_name(name))
    if terms:
        prefix = [_as_prefix(reader, table, unfinished)] if unfinished and not is_vague else []
        expression = " OR ".join([_any_of(terms), *prefix])
        if likely := _likely(reader, table, terms, {unfinished or "": prefix}):
            add(listing.by_text(table, expression, among=likely))
        add(listing.by_text(table, expression))
    if is_vague and not (found and len(typed) > 1):
        add(listing.by_text(table, f'"{unfinished}"*'))
    if table is ENTITIES and len(name) > 1 and len(found) < limit:
        add(listing.by_name(names.holding(reader, name)))
    return list(found)[:limit], list(dict.fromkeys([*terms, *filter(None, [unfinished])]))


def having_all_words(reader: Reader, table: Table[Node], query: str, nodes: Sequence[Node]) -> set[int]:
    """The seqs of those whose own text has every telling word. The last may be unfinished."""
    telling = telling_words(words(query))
    if not (telling and nodes):
        return set()
    last = _as_prefix(reader, table, telling[-1]) if len(telling[-1]) >= _TELLING_PREFIX else _any_of(telling[-1:])
    expression = " AND ".join([*(_any_of([term]) for term in telling[:-1]), f"({last})"])
    return listing.matching_among(reader, table, expression, [node.seq for node in nodes])


def named_like(reader: Reader, table: Table[Node], name: str, where: Filter, limit: int) -> list[Node]:
    """Records with every word of `name` in a name of theirs."""
    terms = " AND ".join(f'"{term}"' for term in words(name))
    return (
        listing.first_passing(reader, table, listing.by_text(table, f"name : ({terms})"), where, limit) if terms else []
    )
