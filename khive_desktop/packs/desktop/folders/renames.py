"""Tells from the files alone which were renamed, so it works as well for renames that nobody saw happen."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from khive_desktop.model.values import name_key
from khive_desktop.packs.desktop.folders.targets import last_part

_LEAST_LIKENESS = 0.5
_FEWEST_PHRASES = 3
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")


class Version(NamedTuple):
    """`identity` is a file's inode, time and size, or empty if they are not known."""

    digest: str
    identity: str


class Renames:
    """Pairs the paths that have `left`, which include files deleted earlier, with those that have `come`.

    A path whose bytes have changed is in both, since another file may have been moved over it.
    """

    def __init__(self, left: Mapping[str, Version], come: Mapping[str, Version]) -> None:
        self.left, self.come = dict(left), dict(come)
        #: Each new path, with the old one.
        self.found: dict[str, str] = {}

    def _pair(self, old: str, new: str) -> None:
        self.found[new] = old
        del self.left[old], self.come[new]

    def pair_by(self, key: Callable[[str, Version], Hashable]) -> None:
        """Pairs those that are alone on their side with one key. A false key pairs nothing."""
        sides: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, versions in enumerate((self.left, self.come)):
            for path, version in versions.items():
                sides[key(path, version)][side].append(path)
        for shared, (old, new) in sides.items():
            if shared and len(old) == len(new) == 1:
                self._pair(old[0], new[0])

    def find(
        self, present: Mapping[str, str], texts: Callable[[], Mapping[str, str]], new_texts: Mapping[str, str]
    ) -> None:
        """`present` has the digest of each page that the store holds as there; `texts` reads the text of each."""
        self.pair_by(lambda path, version: version.identity and version)
        self.pair_by(lambda path, version: path in present and path)
        self.pair_by(lambda path, version: (path, version.digest))
        self.pair_by(lambda path, version: (last_part(path), version.digest))
        self.pair_by(lambda path, version: (path.partition("/")[2] or path, version.digest))
        # Copies of a template are no evidence of each other.
        copies = Counter(present.values())
        self.pair_by(
            lambda path, version: copies[version.digest] < 2 and new_texts.get(path, "?").strip() and version.digest
        )
        earlier = {path: self.left.pop(path) for path in list(self.left) if path not in present}
        self.pair_by(lambda path, version: name_key(path))
        self.pair_by(lambda path, version: name_key(last_part(path)))
        if self.left and self.come:
            self._pair_alike(texts(), new_texts)
        self.left |= earlier
        self.pair_by(lambda path, version: name_key(path))

    def _pair_alike(self, texts: Mapping[str, str], new_texts: Mapping[str, str]) -> None:
        """For files that were edited too. Lines that several pages have, as from a template, do not count."""
        lines = Counter(line for text in texts.values() for line in set(text.splitlines()))

        def phrases(text: str) -> set[tuple[str, ...]]:
            words = _WORD.findall(" ".join(line for line in text.splitlines() if lines[line] < 2))
            return set(zip(words, words[1:], words[2:], strict=False))

        had = {path: phrases(texts.get(path, "")) for path in self.left}
        owner = {phrase: path for path, held in had.items() for phrase in held}
        likenesses = []
        for new in self.come:
            has = phrases(new_texts[new])
            for old, shared in Counter(owner[phrase] for phrase in has if phrase in owner).most_common(1):
                if shared >= _FEWEST_PHRASES:
                    likenesses.append((2 * shared / (len(has) + len(had[old])), old, new))
        for likeness, old, new in sorted(likenesses, reverse=True):
            if likeness >= _LEAST_LIKENESS and old in self.left:
                self._pair(old, new)
