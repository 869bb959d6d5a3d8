"""Items that are related in Zotero. Each pair has one plain link, which the item with the lower address gives."""

from collections import defaultdict
from collections.abc import Mapping

from khive_desktop.formats.zotero.items import Item
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.importing.claims import DOUBT_PREFIX
from khive_desktop.packs.desktop.transfer.libraries.ledger import Ledger, key_of
from khive_desktop.packs.kg.link import Link, new_edge
from khive_desktop.store.tables import EDGES
from khive_desktop.store.transaction import Transaction

_METADATA = {"labels": ["related"]}


def relate(tx: Transaction, ledger: Ledger, items: Mapping[str, Item]) -> None:
    """A note or a file stands for the item that it belongs to. A link that the user has deleted stays so."""
    wanted: dict[str, set[str]] = defaultdict(set)
    for item in items.values():
        for other in filter(None, map(items.get, item.related)):
            first, second = sorted(each.parent or each.address for each in (item, other))
            wanted[key_of("paper", first)].add(key_of("paper", second))
    for row in ledger.of_sort("paper"):
        if row.key in ledger.present and (row.edges or row.key in wanted):
            edges: Json = {}
            for other_key, edge_id in row.edges.items():
                # The link to an item that has left goes or stays with its paper.
                if other_key in wanted[row.key] or other_key not in ledger.present:
                    edges[other_key] = edge_id
                else:
                    _unlink(tx, str(edge_id))
            for other_key in sorted((wanted[row.key] & ledger.rows.keys()) - edges.keys()):
                if edge_id := _link(tx, ledger, row.entity_id, ledger.rows[other_key].entity_id):
                    edges[other_key] = edge_id
            ledger.rows[row.key] = row._replace(edges=edges)


def _link(tx: Transaction, ledger: Ledger, one_id: str, other_id: str) -> str | None:
    one, other = ledger.live_paper(one_id), ledger.live_paper(other_id)
    if not (one and other) or one.seq == other.seq or tx.edge_at(tx.author.namespace, one.seq, other.seq, PLAIN_LINK):
        return None
    return tx.add(new_edge(tx, Link(one, other, PLAIN_LINK, metadata=_METADATA))).id


def _unlink(tx: Transaction, edge_id: str) -> None:
    edge = tx.with_id(EDGES, edge_id)
    if edge and edge.updated_at == edge.created_at and not tx.edges_touching([edge.seq]):
        tx.remove_all([edge])


def doubt_merged(tx: Transaction, ledger: Ledger, items: Mapping[str, Item], kept: set[str]) -> None:
    """A paper that Zotero has merged into another, and that is `kept` here, is offered as its duplicate."""
    for item in items.values() if kept else ():
        merged = kept.intersection(map(ledger.paper_id, item.replaces))
        for row in tx.given_under([item.address]) if merged else ():
            tx.save(row, row._replace(edges=row.edges | {DOUBT_PREFIX + each: each for each in merged}))
