"""Verbs that find the near-equal values of a column, and give them one spelling."""

from collections import Counter
from functools import partial

from pydantic import Field

from khive_desktop.model.columns import Column, texts_in
from khive_desktop.model.values import Json, check_not_blank
from khive_desktop.packs.desktop.bulk.batch import Batch, run_batch
from khive_desktop.packs.desktop.bulk.cells import ColumnParams
from khive_desktop.packs.desktop.bulk.texts import change_texts
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS, long_read
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params, Positive
from khive_desktop.store.transaction import Transaction


class ClusterParams(Params):
    ids: list[str] = Field(min_length=1)
    """The records."""
    column: str
    """As for `desktop.set_column`. Each item of a list is a value."""
    limit: Positive = 500
    """How many clusters."""


class Spellings(Params):
    values: list[str]
    to: str


class UnifyParams(ColumnParams):
    clusters: list[Spellings]
    """Each is `{values, to}`. A value that is in several goes by the last."""


def _clusters(tx: Transaction, column: Column, params: ClusterParams) -> Json:
    from khive_desktop.analysis.spellings import clusters_of

    records = Batch(tx, params.ids).records("Reading")
    counts = Counter(text for record in records for text in dict.fromkeys(texts_in(column.read(record))))
    found = clusters_of(counts, partial(tx.progress, "Comparing"))
    listed = [
        {
            "to": cluster.values[0][0],
            "values": [{"value": value, "count": count} for value, count in cluster.values],
            "reason": cluster.reason,
            "sure": cluster.is_sure,
        }
        for cluster in found[: params.limit]
    ]
    return {"distinct": len(counts), "total": len(found), "clusters": listed}


@verb("desktop.cluster_values", "Assertive")
async def cluster_values(call: Call, params: ClusterParams) -> Json:
    """Groups a column's near-equal values, with counts and a suggested spelling. The `sure` clusters come first."""
    job = partial(_clusters, column=Column.named(params.column), params=params)
    return await long_read(call, job, in_child=len(params.ids) >= CHILD_FROM_ROWS)


def _unify(batch: Batch, column: Column, spellings: dict[str, str]) -> None:
    change_texts(batch, column, lambda text: spellings.get(text, text))
    batch.tx.name = f"Unify the spellings in {column.quoted} of {batch.records_changed}"


@verb("desktop.unify_values", "Declaration")
async def unify_values(call: Call, params: UnifyParams) -> Json:
    """Gives the values of each cluster one spelling, in a column of many records."""
    spellings = {value: check_not_blank(each.to, "to") for each in params.clusters for value in each.values}
    change = partial(_unify, column=Column.named(params.column), spellings=spellings)
    return await run_batch(call, change, params.ids, dry_run=params.dry_run)


HANDLERS = (cluster_values, unify_values)
