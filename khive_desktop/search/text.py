"""The text arm of search. No input acts as index syntax: only words are passed on, each in quotes."""

import re

from khive_desktop.model.records import Node
from khive_desktop.model.text import UNSPACED, UNSPACED_RUN, folded, spelled_out
from khive_desktop.store import listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import Table

MAX_WORDS = 256
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e])*")
_ENDINGS = ("ing", "ation", "ization", "ement", "ment", "ness", "ity", "ical", "ence", "ance", "able", "ive", "ous")
_SNIPPET_CHARACTERS = 200


def words(query: str) -> list[str]:
    """A run of characters of a script written without spaces gives each of its overlapping pairs."""
    found: list[str] = []
    for word in _WORD.findall(UNSPACED_RUN.sub(r" \1 ", spelled_out(query))):
        if UNSPACED.match(word):
            found += (" ".join(word[i : i + 2]) for i in range(max(1, len(word) - 1)))
        else:
            found.append(word)
    return found[:MAX_WORDS]


def _as_prefix(reader: Reader, table: Table[Node], word: str) -> str:
    """The index holds stems, so a word that stops inside its ending ("computi") is also tried with that completed."""
    prefix = f'"{word}"*'
    if listing.has_match(reader, table, prefix):
        return prefix
    completions = [word + ending[n:] for ending in _ENDINGS for n in range(1, len(ending)) if word.endswith(ending[:n])]
    return " OR ".join(f'"{completed}"' for completed in completions) or prefix


def ranked(reader: Reader, table: Table[Node], query: str, where: Filter, limit: int) -> list[Node]:
    """Best first: an entity with exactly this name, then records by BM25, then entities with it inside a name."""
    name = folded(query.strip())
    found = listing.name_matches(reader, table, name, where, limit, whole=True)
    if terms := words(query):
        whole_words = [f'"{term}"' for term in dict.fromkeys(terms)]
        expression = " OR ".join([*whole_words, _as_prefix(reader, table, terms[-1])])
        found += listing.text_matches(reader, table, expression, where, limit)
    if len(found) < limit and len(name) > 1:
        found += listing.name_matches(reader, table, name, where, limit, whole=False)
    return list({node.seq: node for node in found}.values())[:limit]


def named_like(reader: Reader, table: Table[Node], name: str, where: Filter, limit: int) -> list[Node]:
    """Records with every word of `name` in a name of theirs."""
    terms = " AND ".join(f'"{term}"' for term in words(name))
    return listing.text_matches(reader, table, f"name : ({terms})", where, limit) if terms else []


def snippet(text: str, query: str) -> str:
    """A line's worth of `text`, from just before the first of the query's words that it holds."""
    plain = folded(text)
    places = (plain.find(term.replace(" ", "")) for term in words(query))
    start = max(0, min((place for place in places if place >= 0), default=0) - _SNIPPET_CHARACTERS // 5)
    end = start + _SNIPPET_CHARACTERS
    return ("…" if start else "") + " ".join(text[start:end].split()) + ("…" if end < len(text) else "")
