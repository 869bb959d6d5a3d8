"""Whether a store's text calls for the multilingual model."""

import re
from collections.abc import Iterable

from khive_desktop.model.text import words_of
from khive_desktop.search.text import FILLER_WORDS
from khive_desktop.store import listing
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES
from khive_desktop.store.vector_queue import body_of

# The commonest words of other languages in the Latin script, folded. Those in names ("van", "de") are left out.
_OTHER_FILLER = """
    und ist nicht ein eine mit fur auf dem sich zu das im wird les et une est dans pour que qui sur du au pas des
    el los las una para por con es se em uma nao com il che di della sono gli het een niet voor zijn op och att
    som og er ikke til pa jest nie na sie ze je ja ei bir ve bu icin yang dan untuk dengan cua cac trong si cu az egy
"""
_OTHER_FILLER_WORDS = frozenset(_OTHER_FILLER.split())
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")
_SAMPLED, _CHARACTERS_READ = 100, 1500
_TELLING_LETTERS, _TELLING_WORDS = 10, 3
_FEWEST_TEXTS, _LEAST_SHARE = 3, 0.15


def _is_english(text: str) -> bool | None:
    """None for a text that does not tell, such as a name."""
    in_other_scripts = len(_OTHER_SCRIPT.findall(text))
    if in_other_scripts >= max(_TELLING_LETTERS, sum(map(str.isalpha, text)) / 4):
        return False
    words = set(words_of(text))
    english, other = len(words & FILLER_WORDS), len(words & _OTHER_FILLER_WORDS)
    return english >= other if english or other >= _TELLING_WORDS else None


def is_multilingual(texts: Iterable[str]) -> bool:
    """Whether a good part of them is not in English."""
    verdicts = [_is_english(text[:_CHARACTERS_READ]) for text in texts]
    others = verdicts.count(False)
    return others >= max(_FEWEST_TEXTS, _LEAST_SHARE * (others + verdicts.count(True)))


def store_is_multilingual(reader: Reader) -> bool:
    nodes = [*listing.spread(reader, ENTITIES, _SAMPLED), *listing.spread(reader, NOTES, _SAMPLED)]
    return is_multilingual(f"{node.name or ''}\n{body_of(node)}" for node in nodes)
