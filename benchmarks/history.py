"""How much the store's file grows with small edits of long texts."""

import asyncio
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop.host.boot import boot
from khive_desktop.store import file

Caller = Callable[..., Any]
_PASSPHRASE = "a benchmark's passphrase"


@cache
def _vocabulary() -> list[str]:
    draw = random.Random(0)
    return ["".join(draw.choices("etaoinshrdlucmf", k=draw.randint(2, 9))) for _ in range(5000)]


def prose(words: int, seed: int) -> str:
    return " ".join(random.Random(seed).choices(_vocabulary(), k=words))


@contextmanager
def fresh_store(folder: Path) -> Iterator[Caller]:
    path = folder / "history.khive"
    with boot(path, file.create(path, _PASSPHRASE)) as registry, asyncio.Runner() as runner:
        yield lambda verb, **params: runner.run(registry.dispatch(verb, params))


def _growth_mb(words: int, saves: int, spell: str | None) -> float:
    """Of the closed file. Each save replaces one word, at a random place."""
    draw, text = random.Random(saves), prose(words, 1).split()
    sizes = []
    with scratch_folder() as folder:
        path = folder / "history.khive"
        key = file.create(path, _PASSPHRASE)
        for count in (1, saves):
            with boot(path, key) as registry, asyncio.Runner() as runner:
                for _ in range(count):
                    text[draw.randrange(words)] = draw.choice(_vocabulary())
                    page = {"id" if sizes else "name": "Long", "text": " ".join(text), "spell": spell}
                    runner.run(registry.dispatch("desktop.save_page", page))
            sizes.append(path.stat().st_size)
    return (sizes[1] - sizes[0]) / 1e6


def main() -> None:
    figures = [
        Figure("1,000 saves of a 50 KB page, each a step", _growth_mb(7700, 1000, None), "MB", at_most=2),
        Figure("The same as one spell of typing", _growth_mb(7700, 1000, "typing"), "MB", at_most=2),
        Figure("20 saves of a 4 MB page", _growth_mb(615_000, 20, None), "MB"),
    ]
    print_table("Growth of the file with one-word saves", figures)


if __name__ == "__main__":
    main()
