"""A suggested link, and how it is put into words."""

from typing import NamedTuple

from khive_desktop.analysis.suggesting.inputs import Guess
from khive_desktop.formats.references.cited import Cited
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.packs.desktop.suggestions.prose import Prose

CITES = "cites"


class Suggestion(NamedTuple):
    """Its ends are seqs, and its `score` is from 0 to 1. `words` are those of the `sentence` that mention the target.

    `lead_in` stands before them in the page, and is None unless a link can take their place.
    """

    source: int
    target: int
    relation: str
    score: float
    reason: str
    sentence: str = ""
    words: str = ""
    lead_in: str | None = None
    #: Of a citation: the content of the PDF, and the page.
    pdf: tuple[str, int] | None = None

    @property
    def triple(self) -> tuple[int, int, str]:
        return self.source, self.target, self.relation


def _listed(words: tuple[str, ...]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _reasons(guess: Guess, words: str) -> list[str]:
    shared = tuple(f"“{shortened(word)}”" for word in guess.shared_words)
    found = {
        f"mentions “{shortened(words)}”": guess.is_mention,
        f"that is a link in {counted(guess.linked_in, 'other page')}": guess.linked_in,
        "is linked the other way": guess.links_back,
        f"both speak of {shared and _listed(shared)}": shared,
        f"{counted(guess.shared_neighbours, 'neighbour')} in common": guess.shared_neighbours,
        "similar texts link there": guess.linked_by_similar,
    }
    return [reason for reason, holds in found.items() if holds][:2] or ["records with the same links also link there"]


def from_guess(guess: Guess, prose: Prose) -> Suggestion:
    span = guess.span
    words = prose.text[span[0] : span[1]] if span and guess.is_mention else ""
    reason = "; ".join(_reasons(guess, words))
    return Suggestion(
        guess.source,
        guess.target,
        PLAIN_LINK,
        guess.score,
        reason[0].upper() + reason[1:],
        prose.sentence_at(span) if span else "",
        words,
        prose.lead_in(span) if span and words else None,
    )


def from_citation(source: int, content_ref: str, cited: Cited) -> Suggestion:
    reason = f"Its references, on page {cited.page}, have this {_listed(cited.agreeing)}"
    return Suggestion(source, cited.seq, CITES, cited.score, reason, cited.entry, pdf=(content_ref, cited.page))
