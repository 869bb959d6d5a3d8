"""Puts the marker into a store by every verb. Each module of `tests/cli/marked` has a function named after it."""

import asyncio
import os
import sys
from importlib import import_module
from pathlib import Path

from khive_desktop.packs.desktop.curation import selections as curation
from khive_desktop.packs.desktop.history import steps as history
from khive_desktop.packs.desktop.transfer import verbs as transfer
from khive_desktop.search import models
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey
from tests.packs.client import Client
from tests.stress.tracing import MARKER

models.copy(Path(sys.argv[1]), models.default_folder())
# Their child processes must keep quiet too.
transfer._CHILD_FROM_BYTES = curation.CHILD_FROM_ROWS = history.CHILD_FROM_ROWS = 2
store = Path.home() / "graph.khive"
kg = Client(store, file.create(store, StoreKey(os.urandom(32), os.urandom(16))))
for path in sorted((Path(__file__).parents[2] / "cli" / "marked").glob("*.py")):
    getattr(import_module(f"tests.cli.marked.{path.stem}"), f"use_{path.stem}")(kg, MARKER, Path.cwd())
asyncio.run(kg.registry.runtime.reindex())
assert kg.registry.runtime.meaning.status.failure is None
assert kg.found(MARKER)
every_verb = {row["verb"] for row in kg.verbs()["verbs"]}
kg.list(kind="entity", tags=[MARKER])
used = {event["verb"] for event in kg.events("audit") + kg.events("audit", namespace=MARKER)}
assert used >= every_verb, f"use these in tests/cli/marked: {every_verb - used}"
# As in a crash, so that the log stays to be searched.
os._exit(0)
