"""The tags and labels that could become own kinds and relations."""

from functools import partial
from typing import NotRequired, TypedDict

from khive_desktop.gui.api.core import Core, Job
from khive_desktop.packs.desktop.promotion.offers import Offer, offers

__all__ = ["Offer"]


class Outcome(TypedDict):
    """`listed` are the first of the records that are `changed`. Those that are `left` cannot take the word."""

    name: str
    base: str
    is_new: bool
    changed: int
    left: int
    listed: list[str]
    edges_converted: NotRequired[int]
    split: NotRequired[int]
    is_inverse: NotRequired[bool]


def _subject(offer: Offer) -> dict[str, str]:
    return {"tag" if offer.sort == "kind" else "label": offer.text}


async def open_offers(core: Core) -> list[Offer]:
    return await core.read(partial(offers, ontology=core.ontology))


async def promote(core: Core, offer: Offer, name: str, base: str | None, job: Job, *, dry_run: bool) -> Outcome:
    outcome: Outcome = await core.do("desktop.promote", job, name=name, base=base, dry_run=dry_run, **_subject(offer))
    return outcome


async def dismiss(core: Core, offer: Offer) -> None:
    await core.do("desktop.dismiss_promotion", None, **_subject(offer))
