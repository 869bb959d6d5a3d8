"""Search in vaults, as the window does it: link texts as queries, and Chinese titles for English pages.

`python -m benchmarks.search_vaults [FOLDER]`, with the folder of `benchmarks.search`. The titles need the multilingual
model in it, which `benchmarks.multilingual_model` can make.
"""

import asyncio
import math
import re
import tarfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.graphs import data_folder
from benchmarks.search_stores import embed_keeping, kept_store, opened, working_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop import Registry
from khive_desktop.search import models
from khive_desktop.search.line import Typed
from khive_desktop.search.typed import find_typed

VAULTS = ("obsidian-help-en", "foam-docs")
_WIKILINK = re.compile(r"(?<!!)\[\[([^\[\]|#]+?)(?:#[^\[\]|]*?)?\\?\|([^\[\]]+)\]\]")
_PATH_LINK = re.compile(r"(?<!!)\[([^\[\]]+)\]\((?!http)([^()#]+)\.md[^()]*\)")
_PERMALINK = re.compile(r"^permalink: *(.+)$", re.MULTILINE)


class Question(NamedTuple):
    """The page that a link is `written_in` has its very words, so it does not count among the hits."""

    words: str
    answer: str
    written_in: str = ""


def unpacked(vault: str, folder: Path) -> Path:
    with tarfile.open(data_folder() / "vaults" / f"{vault}.tar.gz") as archive:
        archive.extractall(folder / "vaults", filter="data")
    return folder / "vaults" / vault


def link_texts(vault: Path) -> list[Question]:
    """Of the links whose text is not their page's name, each once."""
    pages = sorted(vault.rglob("*.md"))
    names = {page.stem.casefold(): page.stem for page in pages}
    found: dict[tuple[str, str], Question] = {}
    for page in pages:
        text = page.read_text("utf-8")
        for target, words in [*_WIKILINK.findall(text), *(link[::-1] for link in _PATH_LINK.findall(text))]:
            name = names.get(target.rpartition("/")[2].casefold())
            if name and name != page.stem and words.casefold() != name.casefold():
                found.setdefault((words.casefold(), name), Question(words, name, page.stem))
    return list(found.values())


def translated_titles(translated: Path, original: Path) -> list[Question]:
    """A page has the same permalink in each language. Titles that were left in English do not count."""

    def titles(vault: Path) -> dict[str, str]:
        links = ((_PERMALINK.search(page.read_text("utf-8")), page.stem) for page in sorted(vault.rglob("*.md")))
        return {link[1].strip(): title for link, title in links if link}

    answers = titles(original)
    asked = titles(translated).items()
    return [Question(title, answers[link]) for link, title in asked if link in answers and not title.isascii()]


async def embedded_vault(vault: Path, model: Path, folder: Path) -> Path:
    path = kept_store(f"{vault.name}-{model.name}", folder)
    with opened(path, model) as registry:
        await registry.dispatch("desktop.import_folder", {"path": str(vault)})
        await embed_keeping(registry, model, folder / "vault-vectors.sqlite")
    return path


async def ranks(registry: Registry, questions: list[Question]) -> list[float]:
    """Of each answer, from 1. It is infinite past the tenth."""
    runtime = registry.runtime
    found = []
    for question in questions:
        hits = await find_typed(runtime.search, runtime.ontology, Typed(question.words), 20, by_meaning=True)
        names = [hit.node.name for hit in hits if hit.node.name != question.written_in][:10]
        found.append(names.index(question.answer) + 1 if question.answer in names else math.inf)
    return found


def ndcg(found: list[float]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in found) / len(found)


async def measure(english: Path, folder: Path) -> list[Figure]:
    found: list[float] = []
    for vault in (unpacked(name, folder) for name in VAULTS):
        with opened(await embedded_vault(vault, english, folder), english) as registry:
            await registry.runtime.reindex()
            found += await ranks(registry, link_texts(vault))
    figures = [Figure(f"nDCG@10 of {len(found)} link texts", ndcg(found))]
    original = unpacked("obsidian-help-en", folder)
    titles = translated_titles(unpacked("obsidian-help-zh", folder), original)
    for model, least in ((english, -math.inf), (folder / models.MULTILINGUAL.name, 0.75)):
        with opened(await embedded_vault(original, model, folder), model) as registry:
            await registry.runtime.reindex()
            share = sum(rank <= 5 for rank in await ranks(registry, titles)) / len(titles)
        figures.append(
            Figure(f"{len(titles)} Chinese titles, share in the top five, {model.name}", share, at_least=least)
        )
    return figures


def main() -> None:
    with working_folder() as (model, folder):
        print_table("Search, vaults", asyncio.run(measure(model, folder)))


if __name__ == "__main__":
    main()
