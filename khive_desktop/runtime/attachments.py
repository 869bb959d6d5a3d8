"""A pack's handle on the attachments of the main backend, and on its blobs short of reading them."""

from collections.abc import Sequence
from functools import partial

from khive_desktop.model.attachments import Collected, check_content_ref, check_role, quoted_role
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import to_json
from khive_desktop.model.steps import Author
from khive_desktop.model.values import Json
from khive_desktop.runtime.params import Params
from khive_desktop.store import attachments, blobs
from khive_desktop.store.reader import NODE_TABLES, Reader
from khive_desktop.store.store import Store
from khive_desktop.store.transaction import Transaction


class NewAttachment(Params):
    role: str
    content_ref: str
    media_type: str | None = None


def checked_attachments(reader: Reader, given: Sequence[Json]) -> list[NewAttachment]:
    """Each has a role of its own and a blob that exists."""
    wanted: dict[str, NewAttachment] = {}
    for each in map(NewAttachment.parse, given):
        if wanted.setdefault(check_role(each.role), each) is not each:
            raise InvalidInput(f"the role {quoted_role(each.role)} is given twice", field="role")
        blobs.known_size(reader, check_content_ref(each.content_ref))
    return list(wanted.values())


class Attachments:
    def __init__(self, store: Store, floor_bytes: int) -> None:
        self._store, self.floor_bytes = store, floor_bytes

    async def of(self, record_id: str) -> list[Json]:
        """The rows of an entity or note, deleted or not."""

        def read(reader: Reader) -> list[Json]:
            return [to_json(row) for row in attachments.of_records(reader, [reader.find(record_id, NODE_TABLES).seq])]

        return await self._store.read(read)

    async def put(self, content: bytes) -> str:
        """Returns the content_ref. Unless it is attached within an hour, collection may remove the blob."""
        return await self._store.write(Author("blob.put"), partial(self.put_in, content=content))

    def put_in(self, tx: Transaction, content: bytes) -> str:
        return blobs.put(tx, content, self.floor_bytes)

    async def stat(self, content_ref: str) -> int | None:
        """The blob's size, if it exists."""
        return await self._store.read(partial(blobs.size_of, content_ref=check_content_ref(content_ref)))

    async def collect(self, *, dry_run: bool = False) -> Collected:
        """Deletes the blobs that no attachment and no step of the history refers to, if they are an hour old."""
        return await self._store.write(Author("collect"), partial(blobs.collect, dry_run=dry_run))
