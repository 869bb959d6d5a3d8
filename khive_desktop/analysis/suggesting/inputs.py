"""What the model is told of an entity, and what it answers. Entities go by their seqs."""

from collections.abc import Sequence
from typing import NamedTuple

#: In place of a target: words that link to something which is no entity, such as a web page.
ELSEWHERE = -2


class Subject(NamedTuple):
    """`names` begin with its own. In `text`, all that is not prose is blanked, and each line from `values_from` on
    is the value of a property. Unless it `is_page`, the first line is its name. `anchors` are the start, end and
    target of the words of each link, in order.

    `links` are those that the user makes by hand, from which the model learns. `ties` are the other edges, either way.
    """

    seq: int
    names: Sequence[str]
    text: str = ""
    anchors: Sequence[tuple[int, int, int]] = ()
    values_from: int = 1 << 62
    links: frozenset[int] = frozenset()
    backlinks: frozenset[int] = frozenset()
    ties: frozenset[int] = frozenset()
    folder: str = ""
    kind: str = ""
    is_page: bool = False
    is_placeholder: bool = False


class Guess(NamedTuple):
    """A link that is missing, and the evidence for it. `span` is the place in the source's text on which it rests.

    Of a mention, `linked_in` says how many pages have made its words a link to the target.
    """

    source: int
    target: int
    score: float
    span: tuple[int, int] | None = None
    is_mention: bool = False
    linked_in: int = 0
    links_back: bool = False
    shared_words: tuple[str, ...] = ()
    shared_neighbours: int = 0
    linked_by_similar: bool = False
