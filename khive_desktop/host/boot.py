"""Makes and opens stores."""

import logging
import os
import re
from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from khive_desktop.host.backends import main_file, open_backends
from khive_desktop.host.built_in import BUILT_IN_PACKS
from khive_desktop.host.config import Config, read_config
from khive_desktop.host.finding_packs import find_pack
from khive_desktop.model.errors import WrongKey
from khive_desktop.runtime.backends import Layout, Placement
from khive_desktop.runtime.gate import AllowAllGate, Gate
from khive_desktop.runtime.identity import Identity
from khive_desktop.runtime.loading import load_packs
from khive_desktop.runtime.pack import Pack
from khive_desktop.runtime.registry import Registry
from khive_desktop.search import models
from khive_desktop.search.engines import Engine
from khive_desktop.store import file, keychain, lock_mark
from khive_desktop.store.keys import StoreKey

log = logging.getLogger(__name__)

MEMORY = file.MEMORY


def create_store(path: str | PathLike[str], passphrase: str) -> str:
    """Makes a new, empty store and returns its recovery key. An existing file is never replaced."""
    return file.create(Path(path), passphrase).recovery_key


def open_store(
    path: str | PathLike[str] | None = None,
    passphrase: str | None = None,
    *,
    packs: Sequence[str | type[Pack]] = (),
    gate: Gate | None = None,
    identity: Identity | None = None,
    embedding_model: str | None = None,
    no_embed: bool = False,
    config: str | PathLike[str] | None = None,
    read_only: bool = False,
) -> Registry:
    """Opens a store by its passphrase or recovery key, or with neither by the key in the system keyring.

    `packs` are names of built-in or installed packs, or `Pack` subclasses. Without any, `KHIVE_PACKS` decides, or else
    all the built-in ones load. `embedding_model`, or else `KHIVE_EMBEDDING_MODEL`, is the name of a pack's embedder or
    a folder with a model; `no_embed` turns vectors off. No config file is read but the one that `config` names, and
    the other arguments come before it. This blocks for about half a second while the key is derived.
    """
    settings = Config() if config is None else read_config(Path(config))
    store = main_file(settings, None if path is None else Path(path))
    start = partial(boot, packs=packs, gate=gate, identity=identity, embedding_model=embedding_model, no_embed=no_embed)
    key = None
    if store:
        key = remembered_key(store) if passphrase is None else file.find_key(store, passphrase)
        if key is None:
            raise WrongKey(f"{store.name} is locked, and the keyring does not hold its key: give the passphrase")
    return start(store, key, config=settings, read_only=read_only, passphrase=passphrase)


def remembered_key(path: Path) -> StoreKey | None:
    key = keychain.recall(file.read_salt(path))
    return key if key and file.fits(path, key) else None


def remembered_unless_locked(path: Path) -> StoreKey | None:
    """For agents and the window. The owner's own commands and programs go on after a lock."""
    return None if lock_mark.bars_keyring(path) else remembered_key(path)


def boot(
    path: Path | None,
    key: StoreKey | None,
    *,
    config: Config | None = None,
    packs: Sequence[str | type[Pack]] = (),
    gate: Gate | None = None,
    identity: Identity | None = None,
    embedding_model: str | None = None,
    no_embed: bool = False,
    read_only: bool = False,
    passphrase: str | None = None,
) -> Registry:
    """Without a `path`, every backend is in memory. `passphrase` is for a secondary that `key` does not open."""
    config = config or Config()
    from_environment = re.findall(r"[^\s,]+", os.environ.get("KHIVE_PACKS", ""))
    loaded = load_packs(packs or from_environment or config.runtime.packs or BUILT_IN_PACKS, find_pack)
    if config.storage.blob.root or os.environ.get("KHIVE_BLOB_ROOT"):
        log.warning("KHIVE_BLOB_ROOT and [storage.blob] root have no effect: attachments are kept inside the store")
    if gate is None:
        gate = config.gate.as_gate() if config.gate else AllowAllGate()
    engines = [] if no_embed else _engines(config, embedding_model)
    placements = {name: Placement(table.backend, table.no_embed) for name, table in sorted(config.packs.items())}
    # By what was asked for and not by what is open, so that a stand-in in memory is described alike.
    secondaries = sorted((each.name, str(each.file), each.read_only) for each in config.secondaries)
    described = ascii((engines, config.settings, placements, secondaries, read_only or config.main.read_only))
    stores = open_backends(config, path, key, read_only=read_only, passphrase=passphrase)
    try:
        layout = Layout(stores, placements, engines, config.settings, described)
        return Registry(layout, loaded, gate, identity or config.identity())
    except BaseException:
        for store in stores.values():
            store.close()
        raise


def _engines(config: Config, asked_for: str | None) -> list[Engine]:
    """The default one first."""
    if config.engines and not asked_for:
        tables = sorted(config.engines, key=lambda table: not table.default)
        return [Engine(table.name, table.model, table.dims) for table in tables]
    model = asked_for or os.environ.get("KHIVE_EMBEDDING_MODEL") or config.embedding_model
    return [Engine(model, model) if model else Engine(models.DEFAULT, models.DEFAULT, can_be_chosen=True)]
