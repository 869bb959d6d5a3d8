"""Other people's graphs: declaring, fetching, looking into and importing them."""

import asyncio
from functools import partial
from pathlib import Path

from khive_desktop.formats import ndjson
from khive_desktop.formats.git.program import Address
from khive_desktop.formats.git.remote_list import Remote, RemoteList
from khive_desktop.formats.suffixes import NDJSON_FILES
from khive_desktop.model.errors import (
    AmbiguousPrefix,
    Conflict,
    InvalidInput,
    NotFound,
    RemoteCacheMissing,
    RemoteFetchError,
)
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.remotes import RemoteReference, check_remote_name
from khive_desktop.model.values import Json, check_namespace, id_prefix
from khive_desktop.packs.desktop.long_work import long_read
from khive_desktop.packs.desktop.pages.folders.linking import relink
from khive_desktop.packs.desktop.repositories.cache import Cache
from khive_desktop.packs.desktop.repositories.download import check_source, download
from khive_desktop.packs.desktop.repositories.files import read_checked_graph
from khive_desktop.packs.desktop.transfer.exporting.repository import is_large
from khive_desktop.packs.desktop.transfer.importing.archives import ArchiveImport, ArchiveRules
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.runtime.pack import Call
from khive_desktop.store.transaction import Transaction


def _has_credentials(url: str) -> bool:
    """The user of an ssh URL is no secret, but that of an https URL is often a token."""
    scheme, is_url, rest = url.partition("://")
    user, has_user, _ = rest.rpartition("@")
    return bool(is_url and scheme != "file" and ("?" in rest or (has_user and (scheme != "ssh" or ":" in user))))


def described(folder: Path, remote: Remote) -> Json:
    url = str(Address.of(remote.url) or "") if _has_credentials(remote.url) else remote.url
    return remote._asdict() | {"url": url, "fetched": Cache(folder, remote.name).meta()}


def add(folder: Path, remote: Remote) -> Json:
    check_remote_name(remote.name)
    check_namespace(remote.namespace)
    check_source(remote)
    if _has_credentials(remote.url):
        advice = "leave them to git's credential helper or an ssh key"
        raise InvalidInput(f"the list of remotes is shared, so its URLs hold no user or token; {advice}", field="url")
    ndjson.lay_out(folder)
    RemoteList(folder).add(remote)
    return described(folder, remote)


def remove(folder: Path, name: str) -> None:
    remotes = RemoteList(folder)
    Cache(folder, remotes.named(name).name).remove()
    remotes.remove(name)


def _check_pinned(remote: Remote, actual: str) -> None:
    if remote.pin not in (None, actual):
        message = f"hash mismatch: {remote.name} is not what it was pinned to; re-pin it to accept what it holds now"
        raise Conflict(message, reason="hash_mismatch", remote=remote.name, expected=remote.pin, actual=actual)


def _summary(tx: Transaction, ontology: Ontology, draft: Path) -> Json:
    tx.progress("Checking the files", 0.8)
    graph = read_checked_graph(draft, ontology)
    return {"entities": len(graph.entities), "edges": len(graph.edges), "content_hash": ndjson.content_hash(graph)}


async def fetch(call: Call, folder: Path, remote: Remote, *, repin: bool, seconds: float) -> Json:
    cache = Cache(folder, remote.name)
    progress = call.progress or (lambda stage, fraction: None)
    check_source(remote)
    ndjson.lay_out(folder)
    with cache.staging() as (clone, draft):
        waiting = partial(progress, f"Fetching {remote.name}", 0.1)
        commit = await asyncio.to_thread(download, remote, folder.parent.parent, clone, draft, seconds, waiting)
        try:
            job = partial(_summary, ontology=call.runtime.ontology, draft=draft)
            summary = await long_read(call, job, in_child=is_large(draft))
        except InvalidInput as refusal:
            raise RemoteFetchError(f"cannot fetch {remote.name}: {refusal.reason}", remote=remote.name) from None
        if not repin:
            _check_pinned(remote, summary["content_hash"])
        meta = cache.swap_in(draft, remote.ref, commit, summary["content_hash"])
    return {"remote": remote.name, "namespace": remote.namespace, "path": str(cache.folder)} | summary | meta


def _cached(folder: Path, remote: Remote, namespace: str) -> Path:
    cache = Cache(folder, remote.name)
    if namespace != remote.namespace or cache.meta() is None:
        message = f"{remote.name} has not been fetched for the namespace {namespace}"
        raise RemoteCacheMissing(message, remote=remote.name, namespace=namespace)
    return cache.folder


def look_up(folder: Path, text: str) -> Json:
    reference = RemoteReference.parse(text)
    if reference is None or (prefix := id_prefix(reference.id)) is None:
        form = "kg://<remote>/<namespace>/<id>, with a UUID or 8 or more of its first digits"
        raise InvalidInput(f"a reference is {form}", field="reference")
    remote = RemoteList(folder).named(reference.remote)
    entities = ndjson.read_ndjson(_cached(folder, remote, reference.namespace) / NDJSON_FILES[0]).entities
    found = [entity for entity in entities if entity.id.startswith(prefix)]
    if len(found) > 1:
        message = f"{len(found)} entities of {remote.name} have an id that starts with {reference.id}"
        raise AmbiguousPrefix(message, id=reference.id, count=len(found))
    if not found:
        raise NotFound(f"{remote.name} has no entity with the id {reference.id}")
    fields = ("id", "kind", "entity_type", "name", "description", "properties", "tags", "keys", "aliases")
    return {"remote": remote.name, "namespace": remote.namespace} | {name: getattr(found[0], name) for name in fields}


def take_in(tx: Transaction, ontology: Ontology, folder: Path, name: str, rules: ArchiveRules, dry_run: bool) -> Json:
    remote = RemoteList(folder).named(name)
    report = Report()
    tx.progress("Reading the files", 0.0)
    graph = read_checked_graph(cached := _cached(folder, remote, remote.namespace), ontology)
    _check_pinned(remote, ndjson.content_hash(graph))
    with tx.savepoint(keep=not dry_run):
        ArchiveImport(tx, ontology, cached, rules, set()).run(graph, report)
        relink(tx, ontology)
    tx.name = f"Import the remote “{name}”"
    return report.to_json()
