"""The sentence on which a suggestion rests."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from khive_desktop.gui.api.suggestions import Offer
from khive_desktop.gui.kit.widgets import label, show_text


def quotation() -> QLabel:
    made = label(wrap=True)
    made.setTextFormat(Qt.TextFormat.RichText)
    return made


def quote(shown: QLabel, offer: Offer, room: int) -> None:
    """The words of a mention are bold, and at most `room` characters stand on each side of them."""
    sentence, words = offer.suggestion.sentence, offer.suggestion.words
    before, found, after = sentence.partition(words) if words and words in sentence else ("", "", sentence)
    if len(before) > room:
        before = "…" + (before[-room:].partition(" ")[2] or before[-room:])
    if len(after) > (left := 2 * room - len(before)):
        after = (after[:left].rpartition(" ")[0] or after[:left]) + "…"
    show_text(shown, sentence and f"{escape(before)}<b>{escape(found)}</b>{escape(after)}")
