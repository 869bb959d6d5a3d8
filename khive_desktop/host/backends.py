"""Which files a config file's backends are, and opening them in order."""

from contextlib import ExitStack
from pathlib import Path

from khive_desktop.host.config import BackendTable, Config
from khive_desktop.model.errors import BootError, Damaged, KhiveError, WrongKey
from khive_desktop.runtime.settings import MAIN
from khive_desktop.store import file, keychain
from khive_desktop.store.former_keys import FormerKeys
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import is_writable
from khive_desktop.store.store import Store


def main_file(config: Config, named: Path | None, default: Path | None = None) -> Path | None:
    """The main store, given the one that was `named`, if any. None is memory, and then every backend is."""
    main = config.main
    if str(named) == file.MEMORY or (named is None and main.kind == "memory"):
        return None
    if named and (main.kind == "memory" or (main.file and main.file != named.resolve())):
        message = f"the config file's [[backends]] put the main store in {main.file or 'memory'}, not in {named}"
        raise BootError(message, problem="database_override_conflict")
    return named or main.file or default


def secondary_files(config: Config) -> dict[str, Path]:
    """By backend: the files that belong with the main store, and so with its backups and its passphrase."""
    return {backend.name: backend.file for backend in config.secondaries if backend.file}


def open_backends(
    config: Config, path: Path | None, key: StoreKey | None, *, read_only: bool, passphrase: str | None
) -> dict[str, Store]:
    """The secondaries come first, so that one which cannot be used leaves the main store as it was."""
    files = secondary_files(config) if path else {}
    if len({each.resolve() for each in (*files.values(), path) if each}) < len(files) + bool(path):
        raise BootError("two of the config file's [[backends]] are the same file", problem="backend")
    stores = {}
    with ExitStack() as opened:
        for backend in config.secondaries:
            try:
                store = _open_secondary(backend, files.get(backend.name), path, key, read_only, passphrase)
                opened.callback(store.close)
                if store.holds_attachments():
                    raise KhiveError(f"it holds attachments, which only {MAIN} may")
            except KhiveError as error:
                message = f"the backend {backend.name} cannot be used: {error.reason}"
                raise BootError(message, problem="backend", name=backend.name) from error
            stores[backend.name] = store
        stores[MAIN] = _open(path, key, read_only or config.main.read_only)
        opened.pop_all()
    return stores


def _open(path: Path | None, key: StoreKey | None, read_only: bool) -> Store:
    is_protected = path is not None and path.exists() and not is_writable(path)
    try:
        return Store(path, key, read_only=read_only or is_protected, upgrade=True)
    except Damaged:
        if path and key and file.read_salt(path) != key.salt:
            raise WrongKey(f"the passphrase of {path.name} has just been changed; try again with the new one") from None
        raise


def _open_secondary(
    backend: BackendTable,
    path: Path | None,
    main: Path | None,
    key: StoreKey | None,
    read_only: bool,
    passphrase: str | None,
) -> Store:
    read_only = read_only or backend.read_only
    if path is None or main is None or key is None:
        return _open(None, None, read_only)
    if not read_only and not path.exists():
        # With the main store's salt too, so that its passphrase, recovery key and keyring entry all open this one.
        file.create(path, key)
    return _open(path, key_of_secondary(path, main, key, passphrase), read_only)


def key_of_secondary(path: Path, main: Path, main_key: StoreKey, passphrase: str | None) -> StoreKey:
    """A store that was made apart has a salt of its own, and so another key for the same passphrase."""
    salt = file.read_salt(path)
    # One that has yet to follow a change of the main store's passphrase.
    if salt != main_key.salt and (former := FormerKeys.read(main, main_key).for_salt(salt)):
        return former
    if salt != main_key.salt and passphrase is not None:
        return file.find_key(path, passphrase)
    key = main_key if salt == main_key.salt else keychain.recall(salt)
    if key and file.fits(path, key):
        return key
    raise WrongKey(f"the main store's key does not open {path.name}; if it has the same passphrase, unlock with that")
