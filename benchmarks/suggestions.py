"""Suggested links: how many hidden links of a vault are found again, and how fast a large one is learnt.

`python -m benchmarks.suggestions [VAULT…]` measures only the named vaults of KHIVE_DATA.
"""

import asyncio
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean, median
from urllib.parse import unquote

import numpy as np

from benchmarks.folder import NOTE_COUNT, bare_load, seconds, write_vault
from benchmarks.graphs import data_folder
from benchmarks.measuring import timed
from benchmarks.search_vaults import VAULTS, unpacked
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop.host.boot import boot
from khive_desktop.runtime.registry import Registry
from khive_desktop.store import file, folders
from khive_desktop.store.tables import ENTITIES

SEEDS = range(5)
_LINK = re.compile(
    r"!?\[\[([^\[\]|#]+?)(?:#[^\[\]|]*?)?(?:\\?\|([^\[\]]*))?\]\]|\[([^\[\]]*)\]\((?!http)([^()#]+)[^()]*\)"
)
# Foam lists a page's links again at its foot.
_DEFINITION = re.compile(r"^\[[^\]^]+\]: (?!http).*\n?", re.MULTILINE)

#: The paths of two pages.
Pair = tuple[str, str]
Scored = list[tuple[float, str, str]]


class Vault:
    def __init__(self, root: Path) -> None:
        pages = sorted(root.rglob("*.md"))
        self.texts = {str(page.relative_to(root)): _DEFINITION.sub("", page.read_text("utf-8")) for page in pages}
        self._named: dict[str, list[str]] = {}
        for path in self.texts:
            self._named.setdefault(Path(path).stem.casefold(), []).append(path)
        found = ((path, self._target(link)) for path, text in self.texts.items() for link in _LINK.finditer(text))
        self.pairs = sorted({(source, target) for source, target in found if target and target != source})

    def _target(self, link: re.Match[str]) -> str | None:
        address = unquote(link[1] or link[4]).strip().removesuffix(".md").lstrip("./").casefold()
        paths = self._named.get(address.rpartition("/")[2], [])
        fitting = paths if len(paths) == 1 else [path for path in paths if path.casefold().endswith(f"{address}.md")]
        return fitting[0] if len(fitting) == 1 else None

    def without(self, hidden: set[Pair], *, words_stay: bool) -> dict[str, str]:
        def unlinked(path: str) -> str:
            def replace(link: re.Match[str]) -> str:
                if (path, self._target(link)) not in hidden:
                    return link[0]
                return (link[2] or link[3] or link[1] or "").rpartition("/")[2] if words_stay else ""

            return _LINK.sub(replace, self.texts[path])

        return {path: unlinked(path) for path in self.texts}


def by_khive(texts: dict[str, str], _linked: set[Pair]) -> Scored:
    async def suggest(registry: Registry, root: Path) -> Scored:
        await registry.dispatch("desktop.import_folder", {"path": str(root)})
        found = (await registry.dispatch("desktop.suggest_links", {"limit": 5}))["suggestions"]
        store = registry.runtime.store
        paths = {seq: path for _, path, _, seq, _ in await store.read(folders.present_pages)}
        path_of = {each.id: paths[each.seq] for each in await store.read(lambda at: at.records(ENTITIES, paths))}
        return [(each["score"], path_of.get(each["source"], ""), path_of.get(each["target"], "")) for each in found]

    with scratch_folder() as folder, boot(None, None, no_embed=True) as registry:
        for path, text in texts.items():
            (folder / "vault" / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / "vault" / path).write_text(text, "utf-8")
        return asyncio.run(suggest(registry, folder / "vault"))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _top_five(scored: Iterable[tuple[float, str, str]], linked: set[Pair]) -> Scored:
    counts = Counter[str]()
    kept = []
    for score, source, target in sorted(scored, reverse=True):
        if score and source != target and (source, target) not in linked and counts[source] < 5:
            counts[source] += 1
            kept.append((score, source, target))
    return kept


def by_mentions(texts: dict[str, str], linked: set[Pair]) -> Scored:
    """How often the target's name stands in the text, times its words."""
    names = {path: f" {' '.join(_words(Path(path).stem))} " for path in texts}
    plain = {path: f" {' '.join(_words(_LINK.sub('', text)))} " for path, text in texts.items()}
    return _top_five(((plain[a].count(names[b]) * len(names[b].split()), a, b) for a in texts for b in texts), linked)


def by_cosine(texts: dict[str, str], linked: set[Pair]) -> Scored:
    """Of TF-IDF vectors."""
    bags = [Counter(_words(f"{path} {text}")) for path, text in texts.items()]
    columns = {word: column for column, word in enumerate({word for bag in bags for word in bag})}
    counts = np.zeros((len(bags), len(columns)))
    for row, bag in enumerate(bags):
        counts[row, [columns[word] for word in bag]] = list(bag.values())
    vectors = np.log1p(counts) * np.log(len(bags) / (counts > 0).sum(axis=0))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    return _top_five(((cosines[i, j], a, b) for i, a in enumerate(texts) for j, b in enumerate(texts)), linked)


def quality(
    vault: Vault, method: Callable[[dict[str, str], set[Pair]], Scored], words_stay: bool
) -> tuple[float, float]:
    """Recall among each page's five, and precision among as many of the best as were hidden."""
    recalls, precisions = [], []
    for seed in SEEDS:
        hidden = set(random.Random(seed).sample(vault.pairs, len(vault.pairs) // 10))
        scored = method(vault.without(hidden, words_stay=words_stay), set(vault.pairs) - hidden)
        hits = [(source, target) in hidden for _, source, target in scored]
        recalls.append(sum(hits) / len(hidden))
        precisions.append(mean(hits[: len(hidden)]))
    return mean(recalls), mean(precisions)


def hidden_links(names: Iterable[str], folder: Path) -> None:
    without_words = []
    for name in names:
        vault = Vault(unpacked(name, folder))
        figures = []
        for title, method in (("khive", by_khive), ("unlinked mentions", by_mentions), ("cosine", by_cosine)):
            recall, precision = quality(vault, method, True)
            bare_recall, bare_precision = quality(vault, method, False)
            is_judged = method is by_khive and name in VAULTS
            without_words += [bare_recall] if is_judged else []
            figures += [
                Figure(f"{title}, words left: recall@5", recall, at_least=0.8 if is_judged else -np.inf),
                Figure(f"{title}, words left: precision", precision, at_least=0.35 if is_judged else -np.inf),
                Figure(f"{title}, words removed: recall@5", bare_recall),
                Figure(f"{title}, words removed: precision", bare_precision),
            ]
        print_table(f"A tenth of the {len(vault.pairs):,} linked pairs of {name} hidden", figures)
    if without_words:
        print_table("On average", [Figure("words removed: recall@5", mean(without_words), at_least=0.45)])


async def large_vault(registry: Registry, root: Path, paths: list[Path], bare: float) -> list[Figure]:
    await registry.dispatch("desktop.import_folder", {"path": str(root)})

    async def suggest(name: str) -> None:
        await registry.dispatch("desktop.suggest_links", {"id": name})

    async def after_saving(number: int) -> float:
        page = {"name": f"new page {number}", "text": paths[number].read_text("utf-8")}
        await registry.dispatch("desktop.save_page", page)
        return await seconds(suggest(page["name"]))

    learning, stall = await timed(suggest(paths[0].stem))
    one = median([await seconds(suggest(path.stem)) for path in paths[1:20]])
    saved = median([await after_saving(number) for number in range(5)])
    return [
        Figure("learning, and the best of the whole graph", learning / 1000, "s", at_most=30),
        Figure("  against loading the same texts into FTS5", learning / 1000 / bare, "x"),
        Figure("  longest stall of the event loop", stall, "ms"),
        Figure("one page's suggestions", 1000 * one, "ms", at_most=200),
        Figure("those of a page that was just saved", 1000 * saved, "ms", at_most=200),
        Figure("  against learning", 1000 * saved / learning, "x", at_most=0.05),
    ]


def speed(folder: Path) -> None:
    paths, key = write_vault(folder / "large"), file.create(folder / "large.khive", "benchmark")
    bare = bare_load(paths, folder / "bare.db", key)
    with boot(folder / "large.khive", key, no_embed=True) as registry:
        print_table(f"{NOTE_COUNT:,} pages", asyncio.run(large_vault(registry, folder / "large", paths, bare)))


def main() -> None:
    with scratch_folder() as folder:
        if (data_folder() / "vaults").exists():
            hidden_links(sys.argv[1:] or VAULTS, folder)
        else:
            print("\nSkipped the vaults: there are none under KHIVE_DATA")
        if not sys.argv[1:]:
            speed(folder)


if __name__ == "__main__":
    main()
