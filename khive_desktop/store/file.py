"""The store as a file: making one, telling what a file is, finding its key, and the lock that openers share."""

import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from khive_desktop.model.errors import Damaged, InvalidInput, NotFound, StorageError, WrongKey
from khive_desktop.store import holders, schema
from khive_desktop.store.connection import Connection, DatabaseError, connect, storage_errors
from khive_desktop.store.keys import PAGE_BYTES as PAGE_BYTES
from khive_desktop.store.keys import SALT_BYTES, StoreKey
from khive_desktop.store.log_mark import mark_of
from khive_desktop.system import renames
from khive_desktop.system.permissions import keep_private

SUFFIX = ".khive"
MEMORY = ":memory:"
_SIDECAR = re.compile(r"-(wal|shm|lock|locked|serving)$")


@contextmanager
def file_errors(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot {action} {path}: {error.strerror}") from error


def sync_folder(folder: Path) -> None:
    """Makes a new name in it outlast a power cut."""
    # Windows and some network drives cannot do this.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def check_free(path: Path) -> None:
    """Refuses a place in which no new store can be made."""
    if str(path) == MEMORY:
        raise InvalidInput(f"{MEMORY} needs no making: open it, or name a file", field="path")
    if os.path.lexists(path):
        raise InvalidInput(f"{path} already exists; choose another name", field="path")
    if is_sidecar(path):
        raise InvalidInput(f"{path.name} is the name of a file beside a store; choose another", field="path")
    # SQLite would replay that log into the new file, and it may hold the last changes to a store that was moved.
    if os.path.lexists(log := f"{path}-wal"):
        raise InvalidInput(f"{log} is left from another store; move it away, or choose another name", field="path")


def create(path: Path, secret: str | StoreKey) -> StoreKey:
    """`secret` is a passphrase, or the key of the store that this one is to go with."""
    if not secret:
        raise InvalidInput("the passphrase must not be empty", field="passphrase")
    with file_errors("create", path), storage_errors():
        check_free(path)
        key = StoreKey.fresh(secret) if isinstance(secret, str) else secret
        path.parent.mkdir(parents=True, exist_ok=True)
        # Made under another name, so that a kill never leaves half a store in its place.
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".new-", suffix=SUFFIX)
        os.close(descriptor)
        draft = Path(name)
        try:
            keep_private(draft)
            with closing(connect(draft, key, cache_mib=0)) as db:
                schema.migrate(db)
                db.execute("PRAGMA journal_mode = WAL")
            # Again, since deriving the key took long enough for another program to take the name.
            check_free(path)
            renames.replace(draft, path)
            sync_folder(path.parent)
        finally:
            draft.unlink(missing_ok=True)
    return key


def check_export_target(path: Path) -> None:
    """An export replaces its target, which must therefore be an ordinary file or none."""
    try:
        if is_part_of_a_store(path):
            raise InvalidInput("an export is never written over a store; choose another name", field="path")
        if path.exists() and not path.is_file():
            raise InvalidInput(f"cannot write {path}: it is a folder or a device", field="path")
    except (OSError, ValueError, RuntimeError) as error:
        raise InvalidInput(f"cannot write {path}: {getattr(error, 'strerror', error)}", field="path") from error


def is_part_of_a_store(path: Path) -> bool:
    """Whether writing here would overwrite a store or one of the files beside it."""
    main = _SIDECAR.sub("", str(path.resolve()))
    return main.lower().endswith(SUFFIX) or _has_been_opened(main)


def _has_been_opened(store: str) -> bool:
    lock = Path(f"{store}-lock")
    return lock.is_file() and lock.stat().st_size == 0 and Path(store).is_file()


def is_sidecar(path: Path) -> bool:
    return bool(_SIDECAR.search(path.name)) and is_part_of_a_store(path)


def read_salt(path: Path) -> bytes:
    """Refuses a file that cannot be a store, whatever the key."""
    with file_errors("read", path):
        if not path.exists():
            raise NotFound(f"there is no store at {path}")
        if is_sidecar(path):
            raise StorageError(f"{path.name} is not a khive store: it is one of the files beside a store")
        if not path.is_file():
            raise StorageError(f"{path.name} is not a khive store: it is not a file")
        size = path.stat().st_size
        with path.open("rb") as file:
            page = file.read(PAGE_BYTES)
    if not page:
        raise StorageError(f"{path.name} is not a khive store: it is empty")
    # Ciphertext does not compress.
    if len(page) >= PAGE_BYTES and len(zlib.compress(page)) < len(page):
        raise StorageError(f"{path.name} is not a khive store: it is another kind of file, or its start is damaged")
    if len(page) < PAGE_BYTES:
        raise StorageError(f"{path.name} is not a khive store: it is another kind of file, or was cut short")
    # A full disk may stop a page halfway from the log to the file. The log then still holds it.
    may_be_uneven = os.path.lexists(f"{path.resolve()}-wal") or mark_of(path)
    # The size is looked at twice, since the last program to close the store may have just taken both away.
    if size % PAGE_BYTES and not may_be_uneven and path.stat().st_size == size:
        raise Damaged(f"{path.name} is not a khive store, or is one that was cut short")
    return page[:SALT_BYTES]


def fits(path: Path, key: StoreKey) -> bool:
    """Tries the key without touching the file or making any beside it."""
    with storage_errors(), closing(connect(path, key, cache_mib=0, query="immutable=1")) as db:
        try:
            # Lets the header be read even while a checkpoint has yet to extend the file to the size that it states.
            db.execute("PRAGMA writable_schema = ON")
            application_id = db.execute("PRAGMA application_id").fetchone()[0]
        except DatabaseError:
            return _fits_a_later_page(path, key)
        if application_id != schema.APPLICATION_ID:
            raise StorageError(f"{path.name} is not a khive store: it is another program's database")
        schema.format_of(db)
    return True


def _fits_a_later_page(path: Path, key: StoreKey) -> bool:
    """To SQLCipher a bad first page is a wrong key. But the log may hold a good one, and the user should know."""
    with file_errors("read", path), path.open("rb") as file:
        return any(key.has_sealed(file.read(PAGE_BYTES), number) for number in range(1, 10))


def find_key(path: Path, secret: str) -> StoreKey:
    """The key that `secret` stands for, as the store's recovery key or as its passphrase."""
    salt = read_salt(path)
    if (key := StoreKey.from_recovery_key(secret, salt)) and fits(path, key):
        return key
    if fits(path, key := StoreKey.derive(secret, salt)):
        return key
    otherwise = "or the file is not a khive store, or its start is damaged"
    raise WrongKey(f"wrong passphrase for {path.name} ({otherwise})", field="passphrase")


class OpenerLock:
    """Shared by everyone who has the store open, and taken exclusively to change its format.

    The sidecar is an empty SQLite file, whose locks work alike on every system and between threads. Someone who only
    reads makes none, and so goes without if there is none.
    """

    def __init__(self, path: Path, salt: bytes, *, read_only: bool = False) -> None:
        self._path = path
        sidecar = path.with_name(path.name + "-lock")
        place = None if read_only and not os.access(sidecar, os.R_OK) else sidecar
        self._sidecar: Connection = connect(place, None, cache_mib=0, query="mode=ro" if read_only else "mode=rwc")
        try:
            self._share()
        except BaseException:
            self._sidecar.close()
            raise

    def _share(self) -> None:
        self._sidecar.execute("BEGIN")
        self._sidecar.execute("SELECT 1 FROM sqlite_schema").fetchall()

    @contextmanager
    def exclusively(self, purpose: str) -> Iterator[None]:
        path = self._path
        self._sidecar.rollback()
        try:
            # Long enough for an idle `mcp` to hear the knock and close the store.
            self._sidecar.execute("PRAGMA busy_timeout = 3000")
            # Or taking the lock would write a journal, and a full disk would pass for another program.
            self._sidecar.execute("PRAGMA journal_mode = MEMORY")
            holders.knock(path)
            try:
                self._sidecar.execute("BEGIN EXCLUSIVE")
            except DatabaseError as error:
                names = " and ".join(holders.other_holders(path)) or "another window or program"
                cure = f"close the other programs that have this store open, to {purpose}"
                raise StorageError(f"{path.name} is open in {names}; {cure}") from error
            yield
        finally:
            self._sidecar.rollback()
            self._share()

    def release(self) -> None:
        self._sidecar.close()


@contextmanager
def alone(path: Path, salt: bytes, purpose: str) -> Iterator[None]:
    """Keeps every opener away from a store that this process does not have open, and that need not exist."""
    with storage_errors():
        lock = OpenerLock(path, salt)
        try:
            with lock.exclusively(purpose):
                yield
        finally:
            lock.release()
