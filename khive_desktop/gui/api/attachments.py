"""The files that are kept with records."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from khive_desktop.gui.api.core import Core
from khive_desktop.gui.api.records import ids_of
from khive_desktop.model.attachments import Collected
from khive_desktop.model.records import Attachment
from khive_desktop.store import attachments

T = TypeVar("T")


async def of_record(core: Core, seq: int) -> list[Attachment]:
    return await core.read(partial(attachments.of_records, seqs=[seq]))


async def attach(core: Core, seq: int, paths: list[Path]) -> None:
    for record_id in await ids_of(core, [seq]):
        await core.do("desktop.attach_files", id=record_id, paths=[str(path) for path in paths])


def rename(core: Core, attachment: Attachment, name: str) -> Awaitable[object]:
    return core.do("desktop.rename_attachment", id=attachment.record_uuid, role=attachment.role, name=name)


def detach(core: Core, attachment: Attachment) -> Awaitable[object]:
    return core.do("desktop.detach", id=attachment.record_uuid, role=attachment.role)


def save_copy(core: Core, attachment: Attachment, path: Path) -> Awaitable[object]:
    return core.do("desktop.save_attachment", id=attachment.record_uuid, role=attachment.role, path=str(path))


async def work_on_content(core: Core, attachment: Attachment, work: Callable[[memoryview], T]) -> T:
    """`work` runs on another thread."""
    return await core.registry.runtime.hydrator.apply(attachment.content_ref, attachment.size_bytes, work)


async def remove_unused(core: Core, *, dry_run: bool) -> Collected:
    return await core.registry.runtime.attachments().collect(dry_run=dry_run)
