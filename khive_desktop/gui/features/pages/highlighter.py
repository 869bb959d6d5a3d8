"""Colours Markdown as it is typed, a line at a time."""

import re
from functools import cache, partial

from PySide6.QtGui import QColor, QFont, QSyntaxHighlighter, QTextBlock, QTextCharFormat

from khive_desktop.gui.features.pages.style import inks
from khive_desktop.gui.features.pages.typing_aids import lead_of
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.completing import units

_LONGEST_LINE = 5000
# Qt colours a whole page at once, on the GUI thread.
_MOST_LINES = 3000
_FENCE = re.compile(r"[\s>]*(?:[-*+] )?(`{3,}(?!.*`)|~{3,})")
_SPANS = re.compile(
    r"""(?P<code>`[^`]+`)
    | (?P<teal>\$\$[^$]+\$\$ | \$(?!\s)[^$]+(?<!\s)\$(?!\d))
    | (?P<blue>!?\[\[[^\[\]]+\]\] | !?\[[^\[\]]*\]\([^()]*\) | (?<![^\s\[;(-])@\w[\w:-]* | (?<!\S)\#[^\W\d][\w/-]*)
    | (?P<grey>%%.*?%%)
    | (?P<bold>\*\*(?!\s)[^*]+\*\*)
    | (?P<italic>\*(?!\s)[^*]+\* | \b_[^_]+_\b)
    """,
    re.VERBOSE,
)


def is_code(block: QTextBlock) -> bool:
    """Whether a fence is open at the end of the line."""
    return block.userState() > 0


@cache
def _look(name: str, colours: theme.Theme) -> QTextCharFormat:
    look = QTextCharFormat()
    if name == "bold":
        look.setFontWeight(QFont.Weight.DemiBold)
    elif name == "italic":
        look.setFontItalic(True)
    elif name == "code":
        look.setFontFamilies(["monospace"])
    else:
        look.setForeground(QColor(inks(colours)[name]))
    return look


class Highlighter(QSyntaxHighlighter):
    """A line's state is the length of the fence that is open, doubled, and one more if that is of tildes."""

    def highlightBlock(self, text: str) -> None:
        opened = max(self.previousBlockState(), 0)
        fence = 2 * len(found[1]) + (found[1][0] == "~") if (found := _FENCE.match(text)) else 0
        is_closing = fence >= opened and fence % 2 == opened % 2
        self.setCurrentBlockState((0 if is_closing else opened) if opened else fence)
        if not text or self.currentBlock().blockNumber() > _MOST_LINES:
            return
        look = partial(_look, colours=theme.current())
        if opened or fence:
            self.setFormat(0, units(text), look("code"))
        elif re.match(r"#{1,6} ", text):
            self.setFormat(0, units(text), look("bold"))
        elif len(text) <= _LONGEST_LINE:
            start = lead_of(text).end()
            self.setFormat(0, start, look("grey"))
            for span in _SPANS.finditer(text, start):
                self.setFormat(units(text[: span.start()]), units(span[0]), look(str(span.lastgroup)))
