"""The verb that defines a word together with the record that first bears it."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from khive_desktop.model.own_words import Sort, Vocabulary, Word
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.bulk.words import given_as
from khive_desktop.packs.desktop.curation.reclassify import ReclassifyParams, reclassify_one
from khive_desktop.packs.kg.create import add_prepared, after_create, prepare
from khive_desktop.packs.kg.link import LinkSpec, link_one
from khive_desktop.packs.kg.update import UpdateParams, update_one
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import base_of_new_kind, define_kind, define_relation


class FirstUseParams(Params):
    name: str
    """The new word."""
    base: str | None = None
    """The built-in kind or relation that it refines."""
    verb: Literal["create", "desktop.reclassify", "link", "update"]
    """`create` or `desktop.reclassify` for a kind, and `link` or `update` for a relation."""
    arguments: Json
    """That verb's, for one record, without the `kind` or the `relation`."""


@verb("desktop.use_new_word", "Declaration")
async def use_new_word(call: Call, params: FirstUseParams) -> Json:
    """Defines an own word and gives it to one record, in one step. If the record is refused, no word is left."""
    runtime, ontology = call.runtime, call.runtime.ontology

    async def write(sort: Sort, use: Callable[[Transaction], Json]) -> Json:
        define = define_kind if sort == "kind" else define_relation

        def both(tx: Transaction) -> Json:
            with given_as(sort):
                define(tx, ontology, params.name, params.base)
            return use(tx)

        return await call.write(both)

    as_kind = params.arguments | {"kind": params.name}
    as_relation = params.arguments | {"relation": params.name}
    match params.verb:
        case "link":
            return await write("relation", partial(link_one, runtime=runtime, spec=LinkSpec.parse(as_relation)))
        case "update":
            change = UpdateParams.parse(as_relation)
            return await write("relation", partial(update_one, runtime=runtime, params=change))
        case "desktop.reclassify":
            asked = ReclassifyParams.parse(as_kind)
            return await write("kind", partial(reclassify_one, ontology=ontology, params=asked))
        case "create":
            base = ontology.entity_kind(params.base or base_of_new_kind(ontology, params.name))[0]
            prepared = await prepare(runtime, as_kind, Vocabulary([Word(0, "kind", params.name, base)]))
            made = await write("kind", partial(add_prepared, runtime=runtime, prepared=prepared))
            await after_create(runtime, prepared, made["id"])
            return made
