"""The images and attachments that a page names."""

import posixpath

from khive_desktop.formats.markdown_links import Link
from khive_desktop.formats.markdown_parts import Image
from khive_desktop.model.records import Attachment, is_live
from khive_desktop.packs.desktop.pages.files.images import IMAGE_SUFFIXES
from khive_desktop.packs.desktop.pages.reading import StoredPage
from khive_desktop.store import attachments
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ATTACHMENTS


def attachment_named(reader: Reader, page: StoredPage, name: str) -> Attachment | None:
    """That of the page's own entity, or else the only one of that name in the store."""
    role = posixpath.basename(name)
    if own := attachments.with_role(reader, page.owner, role):
        return own
    rows = reader.select(ATTACHMENTS, "WHERE role = ?", role)
    holders = reader.endpoints(row.record_seq for row in rows)
    held = {row.content_ref: row for row in rows if is_live(holders[row.record_seq])}
    return next(iter(held.values())) if len(held) == 1 else None


def image_for(reader: Reader, page: StoredPage, link: Link) -> Image | None:
    if not (link.is_embed and link.target.lower().endswith(IMAGE_SUFFIXES)):
        return None
    if page.path:
        # What a file means by image.png is not some other record's.
        return Image(link.target, page.root, page.path, attachments.with_role(reader, page.owner, link.target))
    attachment = attachment_named(reader, page, link.target)
    return Image(link.target, attachment=attachment) if attachment else None
