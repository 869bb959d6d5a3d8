"""The `attach` verb, and how `get` shows what is attached."""

from khive_desktop.model.attachments import check_role, quoted_role
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Attachment, Edge, Node, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.blob.base64_text import check_reply_fits, decoded, encoded
from khive_desktop.packs.kg.kinds import find_editable
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import attachments
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction


class HolderParams(Params):
    id: str
    """An entity or note: its UUID, or 8 or more of its first digits."""


class AttachParams(HolderParams):
    role: str
    """What it is to the record, such as `content` or a file's name. It replaces what has this role already."""
    bytes: str
    """In base64, and at most 64 MiB when decoded."""
    media_type: str | None = None
    """Such as `image/png`."""


def find_holder(reader: Reader, ontology: Ontology, reference: str) -> Node:
    record = find_editable(reader, ontology, reference, None, live=True, by_name=False)
    if isinstance(record, Edge):
        raise InvalidInput("only an entity or a note can have attachments", field="id")
    return record


def described(row: Attachment) -> Json:
    return {"role": row.role, "content_ref": row.content_ref, "size": row.size_bytes, "media_type": row.media_type}


async def hydrate(call: Call, shown: Json, roles: list[str]) -> None:
    """Gives these of the attachments that `get` has found their `bytes`, one at a time."""
    if unknown := [role for role in roles if role not in shown]:
        raise InvalidInput(f"the record has no attachment with the role {unknown[0]!r}", field="hydrate")
    wanted = [shown[role] for role in dict.fromkeys(roles)]
    check_reply_fits(call, sum(each["size"] for each in wanted), "hydrate")
    for each in wanted:
        each["bytes"] = await call.runtime.hydrator.apply(each["content_ref"], each["size"], encoded)


@verb("attach", "Commissive")
async def attach(call: Call, params: AttachParams) -> Json:
    """Stores bytes with an entity or note, under a role."""
    files, role = call.runtime.attachments(), check_role(params.role)
    content = await decoded(params.bytes)

    def run(tx: Transaction) -> Json:
        node = find_holder(tx, call.runtime.ontology, params.id)
        row, replaced = attachments.attach(tx, node, role, files.put_in(tx, content), params.media_type)
        tx.name = ("Replace {} of {}" if replaced else "Attach {} to {}").format(quoted_role(role), quoted(node))
        return {"id": node.id} | described(row) | {"replaced": replaced}

    return await call.write(run)
