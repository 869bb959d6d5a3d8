"""The verbs that list, make and dismiss promotions."""

from functools import partial

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Sort, word_key
from khive_desktop.model.values import Json, check_not_blank
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS
from khive_desktop.packs.desktop.promotion.offers import DISMISSED, mark_of, offers
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import health, promotion
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction


class OfferParams(Params):
    tag: str | None = None
    """A tag of entities, which stands for a kind."""
    label: str | None = None
    """Or a label of edges, which stands for a relation."""

    def subject(self) -> tuple[Sort, str]:
        if self.label is None and self.tag is not None:
            return "kind", check_not_blank(self.tag, "tag")
        if self.tag is None and self.label is not None:
            return "relation", check_not_blank(self.label, "label")
        raise InvalidInput("give either a tag or a label", field="tag")


class PromoteParams(OfferParams):
    name: str | None = None
    """The own word, new or not, if it is not spelt as the tag or label is."""
    base: str | None = None
    """What a new word refines. By default, what most of its records are."""
    dry_run: bool = False
    """Gives the same report, and writes nothing."""


class DismissParams(OfferParams):
    bring_back: bool = False
    """Offers it again."""


def _promote(tx: Transaction, ontology: Ontology, params: PromoteParams) -> Json:
    # These bring the importer and the reader of Markdown with them.
    from khive_desktop.packs.desktop.promotion.labels import promote_label
    from khive_desktop.packs.desktop.promotion.tags import promote_tag

    sort, text = params.subject()
    with tx.savepoint(keep=not params.dry_run):
        work = promote_tag if sort == "kind" else promote_label
        return work(tx, ontology, text, text if params.name is None else params.name, params.base)


def _count(reader: Reader, sort: Sort, text: str) -> int:
    uses = promotion.tag_counts(reader) if sort == "kind" else promotion.label_counts(reader)
    return sum(use[-1] for use in uses if word_key(use[0]) == word_key(text))


@verb("desktop.promotions", "Assertive")
async def list_promotions(call: Call, params: Params) -> Json:
    """Lists the tags and labels that seem to stand for kinds and relations, with what each would become."""
    return {"offers": [offer._asdict() for offer in await call.read(partial(offers, ontology=call.runtime.ontology))]}


@verb("desktop.promote", "Declaration")
async def promote(call: Call, params: PromoteParams) -> Json:
    """Turns a tag into an own kind, or a label into an own relation, as one undoable step."""
    sort, text = params.subject()
    is_long = await call.read(partial(_count, sort=sort, text=text)) >= CHILD_FROM_ROWS
    return await call.write(partial(_promote, ontology=call.runtime.ontology, params=params), in_child=is_long)


@verb("desktop.dismiss_promotion", "Declaration")
async def dismiss_promotion(call: Call, params: DismissParams) -> Json:
    """Stops offering to promote a tag or a label, as one undoable step."""
    sort, text = params.subject()

    def run(tx: Transaction) -> Json:
        change = health.bring_back if params.bring_back else health.dismiss
        tx.name = f"Offer a {sort} again" if params.bring_back else f"Dismiss the offer of a {sort}"
        return {"changed": change(tx, DISMISSED, [mark_of(sort, text)])}

    return await call.write(run)


HANDLERS = (list_promotions, promote, dismiss_promotion)
