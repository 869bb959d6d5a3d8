"""Makes and opens stores."""

import os
import re
from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from khive_desktop.host.built_in import BUILT_IN_PACKS
from khive_desktop.model.errors import WrongKey
from khive_desktop.runtime.gate import AllowAllGate, Gate
from khive_desktop.runtime.identity import Identity
from khive_desktop.runtime.loading import load_packs
from khive_desktop.runtime.pack import Pack
from khive_desktop.runtime.registry import Registry
from khive_desktop.search import models
from khive_desktop.store import file, keychain
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.store import Store

MEMORY = file.MEMORY


def create_store(path: str | PathLike[str], passphrase: str) -> str:
    """Makes a new, empty store and returns its recovery key. An existing file is never replaced."""
    return file.create(Path(path), passphrase).recovery_key


def open_store(
    path: str | PathLike[str] = MEMORY,
    passphrase: str | None = None,
    *,
    packs: Sequence[str | type[Pack]] = (),
    gate: Gate | None = None,
    identity: Identity | None = None,
    embedding_model: str | None = None,
    no_embed: bool = False,
) -> Registry:
    """Opens a store by its passphrase or recovery key, or with neither by the key in the system keyring.

    `packs` are names of built-in packs, or `Pack` subclasses. Without any, `KHIVE_PACKS` decides, or else all the
    built-in ones load. `embedding_model`, or else `KHIVE_EMBEDDING_MODEL`, is the name of a pack's embedder or a folder
    with a model; `no_embed` turns vectors off. This blocks for about half a second while the key is derived.
    """
    start = partial(boot, packs=packs, gate=gate, identity=identity, embedding_model=embedding_model, no_embed=no_embed)
    if os.fspath(path) == MEMORY:
        return start(None, None)
    key = remembered_key(Path(path)) if passphrase is None else file.find_key(Path(path), passphrase)
    if key is None:
        raise WrongKey(f"{Path(path).name} is locked, and the keyring does not hold its key: give the passphrase")
    return start(Path(path), key)


def remembered_key(path: Path) -> StoreKey | None:
    key = keychain.recall(file.read_salt(path))
    return key if key and file.fits(path, key) else None


def boot(
    path: Path | None,
    key: StoreKey | None,
    *,
    packs: Sequence[str | type[Pack]] = (),
    gate: Gate | None = None,
    identity: Identity | None = None,
    embedding_model: str | None = None,
    no_embed: bool = False,
) -> Registry:
    loaded = load_packs(
        packs or re.findall(r"[^\s,]+", os.environ.get("KHIVE_PACKS", "")) or BUILT_IN_PACKS, BUILT_IN_PACKS
    )
    model = None if no_embed else embedding_model or os.environ.get("KHIVE_EMBEDDING_MODEL") or models.DEFAULT
    store = Store(path, key)
    try:
        return Registry(store, loaded, AllowAllGate() if gate is None else gate, identity or Identity(), model)
    except BaseException:
        store.close()
        raise
