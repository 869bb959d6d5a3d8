"""An open store: one writer thread, a few readers, and an announcement after each step."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

from psygnal import EmitLoopError, Signal

from khive_desktop.model.errors import KhiveError, ReadOnly, StorageError
from khive_desktop.model.records import Event
from khive_desktop.model.steps import Author, Changed
from khive_desktop.store import file, folding, journal, pack_schema, schema, ticker
from khive_desktop.store.backups.making import back_up_before_upgrade
from khive_desktop.store.child_writer import write_in_child
from khive_desktop.store.connection import WRITER_CACHE_MIB, connect, storage_errors, transaction
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.log import check_log
from khive_desktop.store.reader import Reader
from khive_desktop.store.readers import Readers
from khive_desktop.store.transaction import Progress, Rules, Transaction, unwatched

T = TypeVar("T")

log = logging.getLogger(__name__)

# Or the error of a listener that fails would quote its variables, which may hold a key or the user's text.
os.environ["PSYGNAL_HIDE_LOCALS"] = "1"

_READERS = 3
_EVENT_DELAY_SECONDS = 0.25
_COMMIT_SECONDS = 0.5
FOLD_EVERY_SECONDS = 2.0
_VACUUM_FOLD_SECONDS = 60.0


def _best_effort(job: Callable[[], None]) -> None:
    try:
        job()
    except KhiveError as error:
        log.warning("background work on the store failed: %s", error)
    except Exception:
        log.exception("background work on the store crashed")


class Store:
    """With no path the store lives in memory, where its one connection serves reads too.

    An empty database is given its tables. One of an older format is refused, unless a host asks to `upgrade` it.
    """

    #: On the event loop, for each step in order.
    changed = Signal(Changed)

    def __init__(
        self, path: Path | None = None, key: StoreKey | None = None, *, read_only: bool = False, upgrade: bool = False
    ) -> None:
        self.path = path.resolve() if path else None
        self.key = key
        self.read_only = read_only
        #: Every write is checked by them. They are pickled for a write that runs in a process of its own.
        self.rules: Rules | None = None
        self._closed = False
        self._queued_events: list[Event] = []
        # The ids of the events that are queued, or being written.
        self._unwritten: set[str] = set()
        self._queue_lock = threading.Lock()
        self._event_timer: threading.Timer | None = None
        self._file_readers = Readers(self.path, key, read_only=read_only) if self.path else None
        if self.path:
            check_log(self.path)
        with ExitStack() as resources, storage_errors():
            lock = file.OpenerLock(self.path, key.salt, read_only=read_only) if self.path and key else None
            if lock:
                resources.callback(lock.release)
            # A file that is only read has no such connection.
            if not (read_only and self.path):
                self._db = connect(self.path, key, cache_mib=WRITER_CACHE_MIB)
                resources.callback(self._db.close)
            if self._file_readers:
                resources.callback(self._file_readers.close)
            self._make_current(lock, upgrade)
            self._announced = self._read_as_writer(journal.latest_id)
            self._resources = resources.pop_all()
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(_READERS, "store-reader") if self.path else self._writer
        self._folding = threading.Event()
        self._not_watching: Callable[[], AbstractContextManager[None]] = nullcontext
        if self.path and not read_only:
            self._resources.callback(ticker.every(FOLD_EVERY_SECONDS, self._fold_soon, "store-folder"))

    def _make_current(self, lock: file.OpenerLock | None, upgrade: bool) -> None:
        held = self._read_as_writer(lambda reader: schema.format_of(reader.db))
        if held == len(schema.MIGRATIONS):
            return
        if self.path and (self.read_only or (held and not upgrade)):
            cure = "open it, or a copy of it, once for writing"
            raise StorageError(f"{self.path.name} is in the older format {held}, and has to be upgraded; {cure}")
        with ExitStack() as alone:
            if lock:
                alone.enter_context(lock.exclusively("upgrade its format"))
            # Another program may have upgraded it in the meantime.
            if held and self.path and self.key and not schema.is_current(self._db):
                back_up_before_upgrade(self.path, self.key)
            schema.migrate(self._db)

    @property
    def latest_step(self) -> int:
        """The id of the last one that this program has heard of."""
        return self._announced

    def check_writable(self) -> None:
        if self.read_only:
            raise ReadOnly("this store is open read-only, so nothing in it can be changed")

    def _submit(self, pool: ThreadPoolExecutor, job: Callable[[], T]) -> Future[T]:
        if self._closed:
            raise StorageError("the store has been closed")
        return pool.submit(job)

    async def read(self, query: Callable[[Reader], T]) -> T:
        """Runs `query` on a snapshot, without waiting for any write."""
        return await asyncio.wrap_future(self._submit(self._readers, lambda: self._read(query)))

    def read_and_wait(self, query: Callable[[Reader], T]) -> T:
        """As `read`, for a thread that is neither the loop's nor one of the store's."""
        return self._submit(self._readers, lambda: self._read(query)).result()

    def _read(self, query: Callable[[Reader], T]) -> T:
        return self._file_readers.read(query) if self._file_readers else self._read_as_writer(query)

    def _read_as_writer(self, query: Callable[[Reader], T]) -> T:
        """For the writer's thread, and for boot."""
        if self.read_only and self._file_readers:
            return self._file_readers.read(query)
        with transaction(self._db, "DEFERRED"):
            return query(Reader(self._db))

    async def write(
        self,
        author: Author,
        job: Callable[[Transaction], T],
        *,
        progress: Progress | None = None,
        in_child: bool = False,
    ) -> T:
        """Runs `job` as one step: all of it or none. `changed` has told of it by the time this returns.

        `progress` is called on the writer's thread. With `in_child`, a picklable `job` runs in a process of its own.
        """
        self.check_writable()
        loop = asyncio.get_running_loop()

        def run() -> T:
            try:
                if in_child and self.path and self.key:
                    with self._not_watching():
                        return write_in_child(self.path, self.key, author, job, progress or unwatched, self.rules)
                return self._write(author, job, progress)
            finally:
                self._announce(loop)

        return await asyncio.wrap_future(self._submit(self._writer, run))

    def _write(self, author: Author, job: Callable[[Transaction], T], progress: Progress | None = None) -> T:
        with transaction(self._db):
            tx = Transaction(self._db, author, progress, self.rules)
            result = job(tx)
            tx.finish()
        return result

    def _announce(self, loop: asyncio.AbstractEventLoop) -> None:
        """Changes are read back from the journal, so ours and other processes' take the same way, in order."""
        for changed in self._read_as_writer(lambda reader: journal.changed_since(reader, self._announced)):
            self._announced = changed.step.id
            if len(self.changed) and not loop.is_closed():
                loop.call_soon_threadsafe(self._tell, changed)

    def _tell(self, changed: Changed) -> None:
        if self._closed:
            return
        try:
            self.changed.emit(changed)
        except EmitLoopError as error:
            log.error("a listener to changes failed", exc_info=error.__cause__)

    def follow_other_processes(self) -> None:
        """From now on, also announces the steps that other programs write to this file."""
        if self.path is None:
            return
        from khive_desktop.store.watch import LogWatch

        loop = asyncio.get_running_loop()
        pending = threading.Event()

        def catch_up() -> None:
            pending.clear()
            # The file event comes before the commit can be seen: taking the write lock waits for it.
            if self.read_only:
                time.sleep(_COMMIT_SECONDS)
            else:
                with transaction(self._db):
                    pass
            self._announce(loop)

        def on_written() -> None:
            if not pending.is_set():
                pending.set()
                self._in_background(catch_up)

        watch = LogWatch(self.path, on_written)
        self._resources.callback(watch.stop)
        self._not_watching = watch.paused

    def _in_background(self, job: Callable[[], None]) -> None:
        # The store may close at any moment, from another thread.
        with suppress(RuntimeError):
            self._writer.submit(_best_effort, job)

    def _fold_soon(self) -> None:
        """Whichever program wrote to the log, since it may have been killed."""
        if self.path and not self._folding.is_set() and folding.has_frames(self.path):
            self._folding.set()
            self._in_background(self._fold)

    def _fold(self) -> None:
        self._folding.clear()
        # On a full disk the log keeps the changes, and the file says so.
        with suppress(StorageError):
            folding.fold(self._db)

    def wait_at_most(self, seconds: float) -> None:
        """For another program's write, from our next one on. It is for a caller that is about to close the store."""

        def shorten() -> None:
            self._db.execute(f"PRAGMA busy_timeout = {round(1000 * seconds)}")

        if not self.read_only:
            self._in_background(shorten)

    def queue_event(self, event: Event) -> None:
        """Appends an event soon, with others, so that no caller waits for the writer on its account."""
        if self.read_only:
            return
        with self._queue_lock:
            self._queued_events.append(event)
            self._unwritten.add(event.id)
            if self._event_timer is None:
                self._event_timer = threading.Timer(_EVENT_DELAY_SECONDS, self._in_background, [self._write_events])
                self._event_timer.daemon = True
                self._event_timer.start()

    def has_queued(self, event_id: str) -> bool:
        with self._queue_lock:
            return event_id in self._unwritten

    async def flush_events(self) -> None:
        await asyncio.wrap_future(self._submit(self._writer, lambda: _best_effort(self._write_events)))

    def _write_events(self) -> None:
        with self._queue_lock:
            events, self._queued_events = self._queued_events, []
            if self._event_timer:
                self._event_timer.cancel()
            self._event_timer = None
        try:
            if events:
                self._write(Author("audit"), lambda tx: [tx.append_event(event) for event in events])
        finally:
            with self._queue_lock:
                self._unwritten -= {event.id for event in events}

    async def vacuum(self) -> None:
        """SQLCipher rewrites the file under the same key and salt. The copy passes through the log."""
        self.check_writable()

        def run() -> None:
            with storage_errors():
                self._db.execute("VACUUM")
            folding.fold_within(self._db, _VACUUM_FOLD_SECONDS)

        await asyncio.wrap_future(self._submit(self._writer, run))

    def prepare_tables(self, plan: pack_schema.SchemaPlan, earlier: Sequence[pack_schema.SchemaPlan]) -> None:
        """At boot, for each pack in turn."""
        if self.read_only and self.path:
            self._read(lambda reader: pack_schema.check(reader.db, plan, earlier))
        else:
            pack_schema.apply(self._db, plan)

    def holds_attachments(self) -> bool:
        """At boot."""
        return self._read_as_writer(lambda reader: bool(reader.db.execute("SELECT 1 FROM attachments").fetchone()))

    def close(self) -> None:
        """Waits for the work under way, so keep it off the GUI thread."""
        if self._closed:
            return
        self._closed = True
        self._in_background(self._write_events)
        self._readers.shutdown()
        self._writer.shutdown()
        # SQLite does this only for the last to close, and those who stay may only be reading.
        if not self.read_only:
            self._fold()
        self._resources.close()
        self.key = None
