"""What a page's HTML only marks, in comments, for whoever shows it to fill in: its pictures, and what can be folded."""

import re
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import NamedTuple

from khive_desktop.formats.maths.typesetter import Formula
from khive_desktop.model.records import Attachment

#: The anchor of the line that stays in sight is this and the fold's key.
FOLD_ANCHOR = "fold-"

_PICTURE = re.compile(r"<!--picture (\d+) (\d+)-->(.*?)<!--/picture-->", re.DOTALL)
_FOLD = re.compile(r"<!--(/?)fold ([^ >]+)-->")


class Image(NamedTuple):
    """It is looked for in the folder `root`, from the page at `page_path`, and otherwise is the `attachment`."""

    name: str
    root: str = ""
    page_path: str = ""
    attachment: Attachment | None = None


class Icon(NamedTuple):
    name: str
    colour: str


Picture = Formula | Image | Icon


@dataclass
class Parts:
    """Of one page and those that it embeds. `folds` says of each fold's key whether it starts closed."""

    pictures: list[Picture] = field(default_factory=list)
    folds: dict[str, bool] = field(default_factory=dict)
    _namesakes: Counter[str] = field(default_factory=Counter)

    def picture(self, picture: Picture, instead: str, width: int = 0) -> str:
        """`instead` is the HTML to show while, or if, there is no picture."""
        self.pictures.append(picture)
        return f"<!--picture {len(self.pictures) - 1} {width}-->{instead}<!--/picture-->"

    def fold(self, name: str, *, is_closed: bool = False) -> tuple[str, str, str]:
        """Its anchor, start and end. The key holds while other parts of the page are edited."""
        self._namesakes[name] += 1
        key = f"{name}-{self._namesakes[name]}"
        self.folds[key] = is_closed
        return f'<a name="{FOLD_ANCHOR}{key}"></a>', f"<!--fold {key}-->", f"<!--/fold {key}-->"

    def with_pictures(self, html: str, tag_for: Callable[[Picture, int], str | None]) -> str:
        """`tag_for` is given the width that the page asks for, or 0."""
        return _PICTURE.sub(lambda found: tag_for(self.pictures[int(found[1])], int(found[2])) or found[3], html)


def without_folded(html: str, closed: Container[str]) -> str:
    kept = []
    done = 0
    hiding = ""
    for found in _FOLD.finditer(html):
        if not hiding:
            kept.append(html[done : found.start()])
            hiding = found[2] if not found[1] and found[2] in closed else ""
        elif found[2] == hiding:
            hiding = ""
        done = found.end()
    return "".join([*kept, html[done:]])
