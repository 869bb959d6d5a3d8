"""The `desktop.add_sample` verb. The sample goes in through the same checks as anything else."""

from importlib.resources import files
from typing import Any

import orjson

from khive_desktop.model.records import Entity
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.verbs import SavePageParams, save_in_store
from khive_desktop.packs.desktop.pdfs.attaching import attach_stored
from khive_desktop.packs.kg.create import Draft, add_note
from khive_desktop.packs.kg.link import LinkSpec, link_one
from khive_desktop.packs.kg.proposals import ProposeParams, add_proposal
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store import blobs
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import define_kind, define_relation

_RESOURCES = files("khive_desktop.resources")


def _with_ids(value: Any, ids: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_ids(item, ids) for key, item in value.items()}
    return ids[value[1:]] if isinstance(value, str) and value.startswith("@") else value


def _attach(tx: Transaction, runtime: Runtime, paper: Entity, name: str) -> None:
    from khive_desktop.formats.pdf.process import PdfProcess
    from khive_desktop.packs.desktop.pdfs.annotations import read_attached

    with (_RESOURCES / name).open("rb") as file:
        content_ref = blobs.put_file(tx, file, name, runtime.attachments().floor_bytes)
    with PdfProcess() as process:
        read_attached(tx, process, paper, attach_stored(tx, paper, content_ref, f"{paper.name}.pdf"))


def _add_sample(tx: Transaction, runtime: Runtime) -> Json:
    sample = orjson.loads((_RESOURCES / "sample.json").read_bytes())
    for kind in sample["kinds"]:
        define_kind(tx, runtime.ontology, **kind)
    for relation in sample["relations"]:
        define_relation(tx, runtime.ontology, **relation)
    entities: dict[str, Entity] = {}
    for entity in sample["entities"]:
        ref = entity.pop("ref")
        entities[ref] = runtime.add_entity(tx, **entity)
    ids = {ref: entity.id for ref, entity in entities.items()}
    for edge in sample["edges"]:
        spec = LinkSpec(
            source_id=ids[edge["source"]],
            target_id=ids[edge["target"]],
            relation=edge["relation"],
            weight=edge.get("weight", 1.0),
            metadata={"labels": edge["labels"]} if "labels" in edge else None,
        )
        ids[edge.get("ref", "")] = link_one(tx, runtime, spec)["id"]
    for note in sample["notes"]:
        add_note(tx, note["kind"], Draft.parse(note | {"annotates": [ids[ref] for ref in note["annotates"]]}))
    for page in sample["pages"]:
        save_in_store(tx, runtime.ontology, SavePageParams.parse(page))
    for pdf in sample["pdfs"]:
        _attach(tx, runtime, entities[pdf["paper"]], pdf["file"])
    for proposal in sample["proposals"]:
        proposer = proposal.pop("proposer")
        add_proposal(tx, runtime, ProposeParams.parse(_with_ids(proposal, ids)), proposer)
    tx.name = "Add the sample graph"
    return {name: len(records) for name, records in sample.items()}


@verb("desktop.add_sample", "Commissive")
async def add_sample(call: Call, params: Params) -> Json:
    """Adds the sample graph, a short history of computing, with own words, pages, a PDF, duplicates and proposals."""
    return await call.write(lambda tx: _add_sample(tx, call.runtime))
