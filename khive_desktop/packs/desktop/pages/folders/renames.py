"""Tells from the files alone which were renamed, so it works as well for renames that nobody saw happen."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.values import name_key
from khive_desktop.packs.desktop.pages.folders import disk
from khive_desktop.packs.desktop.pages.folders.targets import last_part

_LEAST_LIKENESS = 0.5
_FEWEST_PHRASES = 3
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")


class Version(NamedTuple):
    """`stamp` is empty if it is not known how the file looked on the disk."""

    digest: str
    stamp: str


def _splits(path: str) -> list[tuple[str, str]]:
    """Each folder above a file, the nearest first, with the file's path from there."""
    ends = [place + 1 for place, character in enumerate(path) if character == "/"]
    return [(path[:end], path[end:]) for end in reversed(ends)]


class Renames:
    """Pairs the paths that have `left`, which include files deleted earlier, with those that have `come`.

    A path whose bytes have changed is in both, since another file may have been moved over it. A name alone pairs
    nothing: every project has a README, and a wrong pair would give the user's notes to another file.
    """

    def __init__(self, left: Mapping[str, Version], come: Mapping[str, Version]) -> None:
        self.left = dict(left)
        self.come = dict(come)
        #: Each new path, with the old one.
        self.found: dict[str, str] = {}

    def _pair(self, old: str, new: str) -> None:
        self.found[new] = old
        del self.left[old], self.come[new]

    def pair_by(
        self, key: Callable[[str, Version], Hashable], confirm: Callable[[str, str], bool] = lambda old, new: True
    ) -> None:
        """Pairs those that are alone on their side with one key, if `confirm` agrees. A false key pairs nothing."""
        sides: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, versions in enumerate((self.left, self.come)):
            for path, version in versions.items():
                sides[key(path, version)][side].append(path)
        for shared, (old, new) in sides.items():
            if shared and len(old) == len(new) == 1 and confirm(old[0], new[0]):
                self._pair(old[0], new[0])

    def find(
        self,
        root: Path,
        present: Mapping[str, str],
        texts: Callable[[], Mapping[str, str]],
        new_texts: Mapping[str, str],
    ) -> None:
        """`present` has the digest of each page that the store holds as there; `texts` reads the text of each."""
        self.pair_by(lambda path, version: version.stamp and (version.digest, disk.identity(version.stamp)))
        self.pair_by(lambda path, version: path in present and path)
        self.pair_by(lambda path, version: (path, version.digest))
        self.pair_by(
            lambda path, version: disk.inode(version.stamp),
            lambda old, new: disk.is_as_old_as(root / new, self.left[old].stamp),
        )
        if self.left and self.come:
            self._pair_by_bytes(present, new_texts)
        earlier = {path: self.left.pop(path) for path in list(self.left) if path not in present}
        self.pair_by(lambda path, version: name_key(path))
        if self.left and self.come:
            self._pair_alike(texts(), new_texts)
            self._pair_in_moved_folders(present)
        self.left |= earlier
        self.pair_by(lambda path, version: name_key(path))

    def _pair_by_bytes(self, present: Mapping[str, str], new_texts: Mapping[str, str]) -> None:
        """Empty files, and copies of a template, are no evidence of each other."""
        copies = Counter(present.values())
        named_copies = Counter((last_part(path), digest) for path, digest in present.items())

        def has_text(old: str, new: str) -> bool:
            return bool(new_texts[new].strip())

        def name_and_bytes(path: str, version: Version) -> Hashable:
            key = (last_part(path), version.digest)
            return named_copies[key] < 2 and key

        self.pair_by(name_and_bytes, has_text)
        self.pair_by(lambda path, version: copies[version.digest] < 2 and version.digest, has_text)

    def _pair_in_moved_folders(self, present: Mapping[str, str]) -> None:
        """A folder that is gone, and whose other files all went to one that is new, took these along."""
        staying = present.keys() - self.left.keys() - {old for new, old in self.found.items() if old != new}
        lasting_folders = {folder for path in staying for folder, _ in _splits(path)}
        moves: dict[str, set[str]] = defaultdict(set)
        for new, old in self.found.items():
            for folder, rest in _splits(old):
                if folder not in lasting_folders and f"/{new}".endswith(f"/{rest}"):
                    moves[folder].add(new.removesuffix(rest))
        for old in list(self.left):
            for folder, rest in _splits(old):
                targets = moves[folder] - lasting_folders
                if len(targets) == 1 and (new := targets.pop() + rest) in self.come:
                    self._pair(old, new)
                    break

    def _pair_alike(self, texts: Mapping[str, str], new_texts: Mapping[str, str]) -> None:
        """For files that were edited too. Lines that several pages have, as from a template, do not count."""
        lines = Counter(line for text in texts.values() for line in set(text.splitlines()))

        def phrases(text: str) -> set[tuple[str, ...]]:
            words = _WORD.findall(" ".join(line for line in text.splitlines() if lines[line] < 2))
            return set(zip(words, words[1:], words[2:], strict=False))

        had = {path: phrases(texts.get(path, "")) for path in self.left}

        def has_grown(old: str, new: str) -> bool:
            return len(had[old]) >= _FEWEST_PHRASES and had[old] <= phrases(new_texts[new])

        self.pair_by(lambda path, version: name_key(last_part(path)), has_grown)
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
