"""The columns that suit what is listed, judged by a sample of it. It knows no Qt."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from khive_desktop.gui.api.listing import is_users_property
from khive_desktop.gui.features.library.table.lines import Rows
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.snapshot import properties_of
from khive_desktop.model.graph import Graph
from khive_desktop.model.other_values import is_blank
from khive_desktop.model.records import Edge, Entity, GraphRecord, labels_of
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.value_text import value_text

_SAMPLE_SIZE = 120
_MOST_PROPERTIES = 10
_USUAL_SHARE = 0.3
# A bibliography brings several authors for each paper.
_SHARE_OF_PAPERS = 0.15
_DATES = ("year", "date", "published", "issued")
_VENUES = ("journal", "journaltitle", "venue", "container-title", "booktitle", "publisher")


class Sample(NamedTuple):
    rows: Rows
    records: Sequence[GraphRecord]

    def usual_length(self, key: str) -> int | None:
        """Of a property's values, in characters: what four in five stay within."""
        values = (properties_of(record).get(keys.property_named(key) or "") for record in self.records)
        lengths = sorted(len(value_text(value)) for value in values if not is_blank(value))
        return lengths[len(lengths) * 4 // 5] if lengths else None


def sampled(rows: Rows) -> Rows:
    """At random, since rows often come in a pattern, and the same each time."""
    if len(rows) <= _SAMPLE_SIZE:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), _SAMPLE_SIZE, replace=False))]


def default_columns(graph: Graph, substrate: Substrate, sample: Sample) -> list[str]:
    usual = [keys.property_key(name, substrate) for name in _usual_properties(sample.records, substrate)]
    if substrate == Substrate.EDGE:
        is_labelled = any(labels_of(edge) for edge in sample.records if isinstance(edge, Edge))
        labels = ["edge.label"] if is_labelled else []
        return ["edge.from", keys.RELATION, "edge.to", *labels, "edge.weight", *usual, "edge.updated"]
    if substrate == Substrate.NOTE:
        return [keys.NAME, keys.KIND, keys.TAGS, "edges", *usual, "content", "updated"]
    entities = [record for record in sample.records if isinstance(record, Entity)]
    kinds = {each.own_kind or each.kind for each in entities}
    kind = [] if len(kinds) == 1 else [keys.KIND]
    if len(kinds) == 1 and (word := graph.vocabulary.kind(*kinds)):
        usual = [*map(keys.property_key, word.properties), *usual]
    papers = [each for each in entities if each.entity_type == "paper"]
    if papers and len(papers) >= _SHARE_OF_PAPERS * len(entities):
        is_tagged = sum(bool(each.tags) for each in papers) >= _USUAL_SHARE * len(papers)
        return [keys.NAME, *_of_papers(graph, sample, papers), *kind, *([keys.TAGS] if is_tagged else [])]
    described = ["description"] if any(each.description for each in entities) else []
    return [keys.NAME, *kind, *usual, keys.TAGS, "edges", *described, "updated"]


def _filled(records: Sequence[GraphRecord]) -> Counter[str]:
    return Counter(name for each in records for name, value in properties_of(each).items() if not is_blank(value))


def _usual_properties(records: Sequence[GraphRecord], substrate: Substrate) -> list[str]:
    """In the order in which the records have them, which is that of an imported table's columns."""
    common = (name for name, count in _filled(records).items() if count >= _USUAL_SHARE * len(records))
    return [name for name in common if is_users_property(name, substrate)][:_MOST_PROPERTIES]


def _of_papers(graph: Graph, sample: Sample, papers: Sequence[Entity]) -> list[str]:
    filled = _filled(papers)

    def commonest(names: Sequence[str]) -> list[str]:
        found = sorted((name for name in filled if name.lower() in names), key=lambda name: names.index(name.lower()))
        return [keys.property_key(max(found, key=filled.__getitem__))] if found else []

    relation = graph.edges.relation
    is_authorship = np.array([name == "introduced_by" for name in relation.values], bool)[relation.codes]
    has_authors = np.isin(graph.source[is_authorship], sample.rows).any()
    authors = [keys.AUTHORS] if has_authors else commonest(("authors", "author"))
    return [*authors, *commonest(_DATES), *commonest(_VENUES)]
