"""Bytes under their digest: `blob.put`, `blob.get` and `blob.stat`. They are on the main backend, wherever this is."""

from functools import partial

from khive_desktop.model.attachments import check_content_ref
from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.values import Json
from khive_desktop.packs.blob.base64_text import check_reply_fits, decoded, encoded
from khive_desktop.runtime.pack import Call, Pack, verb
from khive_desktop.runtime.params import Count, Params
from khive_desktop.store import blobs, screening
from khive_desktop.store.reader import within


class PutParams(Params):
    bytes: str
    """In base64, and at most 64 MiB when decoded."""


class StatParams(Params):
    content_ref: str
    """The BLAKE3 digest of the bytes, as 64 hexadecimal digits in lower case."""


class Range(Params):
    offset: Count = 0
    length: Count | None = None


class GetParams(StatParams):
    range: Range | None = None
    """Only `length` bytes from `offset`, or all from there."""


async def _is_in_trash(call: Call, content_ref: str) -> bool:
    """For a caller who may not look there."""
    hides = partial(screening.hides_blob, content_ref=content_ref)
    return call.token.is_untrusted and await call.runtime.core().store.read(partial(within, call.token.sight, hides))


@verb("blob.put", "Commissive")
async def put(call: Call, params: PutParams) -> Json:
    """Stores bytes and returns their `content_ref`. The same bytes are stored only once."""
    content = await decoded(params.bytes)
    return {"content_ref": await call.runtime.core().attachments().put(content), "size": len(content)}


@verb("blob.get", "Assertive")
async def get(call: Call, params: GetParams) -> Json:
    """Returns a blob's bytes, or a range of them, in base64. The whole blob is checked against its digest."""
    core, content_ref, wanted = call.runtime.core(), check_content_ref(params.content_ref), params.range or Range()
    if await _is_in_trash(call, content_ref):
        raise NotFound(f"there is no blob {content_ref}", field="content_ref")
    size = await core.store.read(partial(blobs.known_size, content_ref=content_ref))
    if wanted.offset > size:
        raise InvalidInput(f"offset {wanted.offset} is past the end of the blob, which has {size} bytes", field="range")
    start, end = wanted.offset, size if wanted.length is None else min(size, wanted.offset + wanted.length)
    check_reply_fits(call, end - start, "range")
    text = await core.hydrator.apply(content_ref, size, lambda content: encoded(content[start:end]))
    reply = {"content_ref": content_ref, "bytes": text, "size": size}
    return reply | ({"range": {"offset": start, "length": end - start}} if params.range else {})


@verb("blob.stat", "Assertive")
async def stat(call: Call, params: StatParams) -> Json:
    """Says whether a blob exists, and its size, without reading it."""
    size = await call.runtime.core().attachments().stat(params.content_ref)
    if await _is_in_trash(call, params.content_ref):
        size = None
    return {"content_ref": params.content_ref, "exists": size is not None} | ({} if size is None else {"size": size})


class BlobPack(Pack):
    name = "blob"
    handlers = (put, get, stat)
