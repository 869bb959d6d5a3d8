"""The verbs of a repository's graph files and remotes. What reads the files is loaded when one of them runs."""

import asyncio
from functools import partial
from pathlib import Path

from pydantic import Field

from khive_desktop.model.remotes import check_remote_name
from khive_desktop.model.values import DEFAULT_NAMESPACE, Json
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS, long_read
from khive_desktop.packs.desktop.transfer.exporting.repository import graph_folder, is_large
from khive_desktop.packs.desktop.transfer.importing.params import OnConflict
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import DiskPath, Params
from khive_desktop.store import transfer
from khive_desktop.store.tables import EDGES, ENTITIES


class RepositoryParams(Params):
    path: DiskPath
    """The repository: the folder that has, or will have, `.khive`."""


class StatusParams(RepositoryParams):
    details: bool = False
    """Also counts the differences, and lists the first 500."""


class SyncParams(RepositoryParams):
    dry_run: bool = False
    """Gives the same report or refusal, and writes nothing."""
    content_hash: str | None = None
    """That of a dry run. The sync is refused if the files have changed since."""


class RemoteParams(RepositoryParams):
    remote: str
    """The remote's name."""


class AddRemoteParams(RemoteParams):
    url: str
    """An https, ssh or git URL without credentials, `user@host:path`, or a folder."""
    ref: str = "main"
    """A branch, a tag, or a commit's whole hash."""
    remote_namespace: str = DEFAULT_NAMESPACE
    """The namespace by which `kg://` references name its entities."""
    pin: str | None = None
    """The content hash that a fetch must find."""


class PinParams(RemoteParams):
    pin: str
    """The content hash that a fetch must find."""


class FetchParams(RemoteParams):
    url: str | None = None
    """By default the declared one. With it, the remote need not be declared."""
    ref: str | None = None
    """By default the declared one, or `main`."""
    pin: str | None = None
    """The content hash that it must have. By default the declared one."""
    repin: bool = False
    """Accepts any content. Save the `content_hash` of the reply with `desktop.pin_remote`."""
    timeout: float = Field(120, gt=0, le=3600)
    """How many seconds git may take."""


class ImportRemoteParams(RemoteParams):
    on_conflict: OnConflict = "update"
    """For a record whose id is already stored: `error`, `skip` or `update`."""
    dry_run: bool = False
    """Gives the same report, and writes nothing."""


class ReferenceParams(RepositoryParams):
    reference: str
    """`kg://<remote>/<namespace>/<id>`, with a UUID or 8 or more of its first digits."""


async def _is_long(call: Call, folder: Path) -> bool:
    rows = await call.read(lambda reader: transfer.count(reader, ENTITIES) + transfer.count(reader, EDGES))
    return rows >= CHILD_FROM_ROWS or is_large(folder)


@verb("desktop.status", "Assertive")
async def status(call: Call, params: StatusParams) -> Json:
    """Compares a namespace with a repository's NDJSON files, by content hash. Missing files count as empty."""
    from khive_desktop.packs.desktop.repositories.status import status

    folder = graph_folder(params.path)
    namespace = call.token.namespace
    job = partial(status, ontology=call.runtime.ontology, folder=folder, namespace=namespace, details=params.details)
    return await long_read(call, job, in_child=await _is_long(call, folder))


@verb("desktop.sync", "Commissive")
async def sync(call: Call, params: SyncParams) -> Json:
    """Makes a namespace's entities and edges those of the files, as one undoable step. The rest go to the trash."""
    from khive_desktop.packs.desktop.repositories.sync import sync

    folder = graph_folder(params.path)
    ontology = call.runtime.ontology
    job = partial(sync, ontology=ontology, folder=folder, expected_hash=params.content_hash, dry_run=params.dry_run)
    return await call.write(job, in_child=await _is_long(call, folder))


@verb("desktop.remotes", "Assertive")
async def list_remotes(call: Call, params: RepositoryParams) -> Json:
    """Lists the remotes of a repository's `schema.yaml`, each with what was last fetched of it."""
    from khive_desktop.formats.git.remote_list import RemoteList
    from khive_desktop.packs.desktop.repositories.remotes import described

    folder = graph_folder(params.path)
    return {"remotes": await asyncio.to_thread(lambda: [described(folder, r) for r in RemoteList(folder).remotes])}


@verb("desktop.add_remote", "Directive")
async def add_remote(call: Call, params: AddRemoteParams) -> Json:
    """Declares a remote in `schema.yaml`, and leaves the rest of that file as it is. Nothing is fetched."""
    from khive_desktop.formats.git.remote_list import Remote
    from khive_desktop.packs.desktop.repositories.remotes import add

    remote = Remote(params.remote, params.url, params.ref, params.remote_namespace, params.pin)
    return await asyncio.to_thread(add, graph_folder(params.path), remote)


@verb("desktop.pin_remote", "Directive")
async def pin_remote(call: Call, params: PinParams) -> Json:
    """Saves, in `schema.yaml`, the content hash that a fetch of a remote must find."""
    from khive_desktop.formats.git.remote_list import RemoteList
    from khive_desktop.packs.desktop.repositories.download import check_pin

    folder = graph_folder(params.path)
    check_pin(params.pin)
    await asyncio.to_thread(lambda: RemoteList(folder).set_pin(check_remote_name(params.remote), params.pin))
    return {"remote": params.remote, "pin": params.pin}


@verb("desktop.remove_remote", "Directive")
async def remove_remote(call: Call, params: RemoteParams) -> Json:
    """Takes a remote out of `schema.yaml`, and deletes what was fetched of it. What was imported stays."""
    from khive_desktop.packs.desktop.repositories.remotes import remove

    await asyncio.to_thread(remove, graph_folder(params.path), check_remote_name(params.remote))
    return {"remote": params.remote, "removed": True}


@verb("desktop.fetch", "Directive")
async def fetch(call: Call, params: FetchParams) -> Json:
    """Gets a remote's two NDJSON files with git, checks them and its pin, and caches them. The store is untouched."""
    from khive_desktop.formats.git.remote_list import Remote, RemoteList
    from khive_desktop.packs.desktop.repositories.remotes import fetch

    folder = graph_folder(params.path)
    name = check_remote_name(params.remote)
    listed = await asyncio.to_thread(RemoteList, folder)
    if params.url is None or any(each.name == name for each in listed.remotes):
        remote = listed.named(name)
    else:
        remote = Remote(name, params.url, namespace=call.token.namespace)
    remote = remote._replace(**params.model_dump(include={"url", "ref", "pin"}, exclude_none=True))
    return await fetch(call, folder, remote, repin=params.repin, seconds=params.timeout)


@verb("desktop.import_remote", "Commissive")
async def import_remote(call: Call, params: ImportRemoteParams) -> Json:
    """Imports what was fetched of a remote, by the rules of an archive, as one undoable step."""
    from khive_desktop.packs.desktop.repositories.cache import Cache
    from khive_desktop.packs.desktop.repositories.remotes import take_in
    from khive_desktop.packs.desktop.transfer.importing.archives import ArchiveRules

    folder = graph_folder(params.path)
    name = params.remote
    rules = ArchiveRules(params.on_conflict)
    ontology = call.runtime.ontology
    job = partial(take_in, ontology=ontology, folder=folder, name=name, rules=rules, dry_run=params.dry_run)
    return await call.write(job, in_child=is_large(Cache(folder, name).folder))


@verb("desktop.get_remote", "Assertive")
async def get_remote(call: Call, params: ReferenceParams) -> Json:
    """Gives the entity that a `kg://` reference names, from what was fetched. It never uses the network."""
    from khive_desktop.packs.desktop.repositories.remotes import look_up

    return await asyncio.to_thread(look_up, graph_folder(params.path), params.reference)


HANDLERS = (status, sync, list_remotes, add_remote, pin_remote, remove_remote, fetch, import_remote, get_remote)
