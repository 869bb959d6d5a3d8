"""CPU time for awkward input of one size and of four times that: linear growth gives 4, and quadratic 16."""

import asyncio
import gc
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from khive_desktop import KhiveError
from khive_desktop.formats.git.remote_list import RemoteList
from khive_desktop.formats.markdown_html import Shown, render_page
from khive_desktop.search.line import Typed
from khive_desktop.search.typed import find_typed
from khive_desktop.serve.requests import request
from tests.fuzz import samples, shapes
from tests.packs.client import Client

SIZE, QUERY_SIZE = 20_000, 16_000
MOST_GROWTH = 8
# Below this, the ratio is noise.
LEAST_SECONDS = 0.2
STOPPED_AT_SECONDS, STOPPED_AT_BYTES = 4, 2 * 2**30

Attempt = Callable[[Client, str], object]


def _import(name: str, kg: Client, text: str) -> None:
    Path(name).write_text(text)
    kg.take(name)


def _page(kg: Client, text: str) -> None:
    Path("Page.md").write_text(text)
    kg("desktop.import_folder", path=".")
    render_page(text, lambda link: Shown("page:1"))


def _request(kg: Client, text: str) -> None:
    for entry in asyncio.run(request(kg.registry, text))["results"]:
        assert entry.get("error", {}).get("code") not in ("internal", "storage"), entry["error"]


def _search(kg: Client, text: str) -> None:
    runtime = kg.registry.runtime
    asyncio.run(find_typed(runtime.search, runtime.ontology, Typed.parse(text), 10, by_meaning=False))


def _remotes(kg: Client, text: str) -> None:
    Path("schema.yaml").write_text(text)
    RemoteList(Path())


def _commit(kg: Client, text: str) -> None:
    samples.check_out(Path(), text.encode())
    kg("git.digest", source=".")


def _cases() -> Iterator[tuple[str, Attempt, str]]:
    groups: list[tuple[str, Attempt, list[str]]] = [
        *((name, partial(_import, name), each) for name, each in shapes.FILES.items()),
        ("page", _page, shapes.PAGES),
        ("request", _request, shapes.REQUESTS),
        ("query", lambda kg, text: kg.query(query=text), shapes.QUERIES),
        ("search", _search, shapes.SEARCHES),
        ("rules", lambda kg, text: kg("desktop.validate", rules=text), shapes.RULES),
        ("remotes", _remotes, shapes.REMOTES),
        ("commit", _commit, shapes.COMMITS),
    ]
    return ((name, attempt, shape) for name, attempt, each in groups for shape in each)


def _timed(attempt: Attempt, text: str) -> float:
    with tempfile.TemporaryDirectory() as folder, Client(no_embed=True) as kg:
        os.chdir(folder)
        kg.entity("Ada")
        started = time.process_time()
        try:
            attempt(kg, text)
        except KhiveError as error:
            if error.code in ("internal", "storage"):
                raise
        return time.process_time() - started


def _measure(name: str, attempt: Attempt, shape: str) -> None:
    """In a process of its own, whose status is the verdict."""
    resource.setrlimit(resource.RLIMIT_CPU, (STOPPED_AT_SECONDS, STOPPED_AT_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (STOPPED_AT_BYTES, STOPPED_AT_BYTES))
    # One pass of the collector in the larger run alone would look like growth.
    gc.disable()
    size = QUERY_SIZE if name == "query" else SIZE
    _, small, large = (_timed(attempt, shapes.grown(shape, each)) for each in (100, size, 4 * size))
    print(f"{small:6.2f} s {large:6.2f} s  {name}  {shape!r:.150}", flush=True)
    sys.exit(large > LEAST_SECONDS and large > MOST_GROWTH * small)


def main() -> None:
    """Arguments keep it to the cases whose name or shape holds one of them."""
    cases = [case for case in _cases() if any(word in case[0] + case[2] for word in sys.argv[1:] or [""])]
    Client(no_embed=True).registry.close()
    failed = 0
    for name, attempt, shape in cases:
        child = multiprocessing.get_context("fork").Process(target=_measure, args=(name, attempt, shape))
        child.start()
        child.join()
        if child.exitcode:
            failed += 1
            print(f"MISSED, with status {child.exitcode}: {name}  {shape!r:.150}", flush=True)
    print(
        f"{len(cases) - failed} of {len(cases)} shapes take under {LEAST_SECONDS} s or grow at most {MOST_GROWTH}-fold"
    )
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
