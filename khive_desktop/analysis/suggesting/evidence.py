"""Finds the pairs that are worth judging, and measures what speaks for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from khive_desktop.analysis.suggesting.index import OTHER_NAME, OWN_NAME, SPARE_COLUMNS, Habits, Lexicon, Wording, rare
from khive_desktop.analysis.suggesting.reading import MENTION, PLAIN, Ints, Reading
from khive_desktop.analysis.suggesting.sparse import Floats, cells, largest, ranks_within, scaled, unit_rows

#: The most readings to `gather` for at once, which bounds its memory.
BLOCK = 400
_CANDIDATES = 15
_SIMILAR_PAGES = 10
_USUAL_LIKENESS = 0.05


class Evidence(NamedTuple):
    """A pair is a row, which counts among the readings, and a column. `mentions` has the best of each, if any."""

    rows: Ints
    columns: Ints
    features: dict[str, Floats]
    mentions: NDArray[np.void]


class _Mentioned(NamedTuple):
    """For each pair with a mention, in the order of `keys`."""

    keys: Ints
    mentions: NDArray[np.void]
    features: dict[str, Floats]


def _mentioned(lexicon: Lexicon, habits: Habits, readings: Sequence[Reading]) -> _Mentioned:
    plain = [each.mentions[each.mentions["link"] == PLAIN] for each in readings]
    mentions = np.concatenate([np.zeros(0, MENTION), *plain], dtype=MENTION)
    phrases, numbers = np.unique(mentions["phrase"], return_inverse=True)
    meanings = [habits.meanings(lexicon, phrase) for phrase in phrases.tolist()]
    table = np.array([meaning for each in meanings for meaning in each]).reshape(-1, 3)
    # One entry for each meaning of each mention.
    counts = np.array(list(map(len, meanings)), np.int64)
    which = np.repeat(np.arange(len(mentions)), counts[numbers])
    nth = np.arange(len(which)) - np.searchsorted(which, which)
    table = table[(np.cumsum(counts) - counts)[numbers[which]] + nth]
    rows = np.repeat(np.arange(len(readings)), list(map(len, plain)))
    # "Niels M. Schmidt" does not mention "M. Schmidt", nor one title another.
    kinds = np.array([None if each.subject.is_page else each.subject.kind for each in readings], object)
    is_namesake = mentions["in_heading"][which] & (kinds[rows[which]] == lexicon.kinds[table[:, 0].astype(np.int64)])
    which = which[~is_namesake]
    targets, naming, uses = table[~is_namesake].T
    mentions, targets = mentions[which], targets.astype(np.int64)
    keys = rows[which] * lexicon.width + targets

    sayers, linkers = habits.of_phrases(mentions["phrase"], targets)
    sayers = np.maximum(sayers, 1)
    length = np.array([lexicon.phrases.lengths[phrase] for phrase in phrases.tolist()])[numbers[which]]
    is_whole = ~mentions["is_part"]
    features = {
        "mention": np.ones(len(keys)),
        "own name": naming == OWN_NAME,
        "other name": naming == OTHER_NAME,
        "times made a link": np.log1p(uses),
        "share made a link": np.sqrt(uses / sayers),
        "share that link there": linkers / sayers,
        "pages that say it and do not link": np.log(np.maximum(sayers - linkers, 1)),
        "words": np.log(np.clip(length, 0.5, 5)),
        "meanings": np.log(counts[numbers[which]]),
        "part of a longer phrase": ~is_whole,
        "in a heading": mentions["in_heading"],
        "value of a property": mentions["is_value"],
        "capitalised": mentions["is_capitalised"],
        "emphasised": mentions["is_marked"],
    }
    strength = (uses + (naming > 0)) / (sayers + 1) + 0.2 * length + is_whole + mentions["is_value"]
    strength += 0.2 * mentions["is_capitalised"] - 2 * mentions["in_heading"]
    order = np.lexsort((-strength, keys))
    distinct, firsts = np.unique(keys[order], return_index=True)
    best = order[firsts]
    chosen = {name: values[best].astype(np.float32) for name, values in features.items()}
    chosen["repeats"] = np.log1p(np.bincount(np.searchsorted(distinct, keys), is_whole, len(distinct)))
    return _Mentioned(distinct, mentions[best], chosen)


def _keys(matrix: csr_array) -> Ints:
    rows, columns = matrix.nonzero()
    keys: Ints = rows.astype(np.int64) * matrix.shape[1] + columns
    return keys


def _without(matrix: csr_array, unwanted: csr_array) -> csr_array:
    return csr_array(matrix - matrix.multiply(unwanted))


def gather(lexicon: Lexicon, wording: Wording, habits: Habits, readings: Sequence[Reading]) -> Evidence:
    subjects = [each.subject for each in readings]
    itself = lexicon.columns([each.seq] for each in subjects)
    links = lexicon.columns(each.links for each in subjects)
    backlinks = lexicon.columns(each.backlinks for each in subjects)
    ties = lexicon.columns(each.ties for each in subjects)
    neighbours = (links + backlinks + ties).sign()
    taken = (itself + links + ties).sign()

    likeness = _without(wording.vectors_of(readings) @ wording.by_term, itself)
    alike = largest(likeness, _SIMILAR_PAGES)
    linking_alike = largest(_without(scaled(links, columns=rare(habits.in_degree)) @ habits.backlinks, itself), 30)
    related = {
        "likeness": likeness,
        "name in the text": wording.terms_in(readings) @ wording.names_by_term,
        "neighbours": scaled(neighbours, columns=rare(habits.degree)) @ habits.neighbours,
        "linked by similar texts": scaled(alike, rows=1 / (alike.sum(axis=1) + 0.1)) @ habits.links,
        "linked by similar linkers": unit_rows(linking_alike) @ habits.links,
        "listed together": scaled(backlinks, columns=rare(habits.out_degree)) @ habits.links,
        "links back": backlinks,
    }
    mentioned = _mentioned(lexicon, habits, readings)
    near = [_keys(largest(_without(matrix, taken), _CANDIDATES)) for matrix in related.values()]
    keys = np.setdiff1d(np.concatenate([mentioned.keys, *near]), _keys(taken))
    rows, columns = np.divmod(keys, lexicon.width)
    measured = {name: cells(csr_array(matrix), rows, columns) for name, matrix in related.items()}
    is_mentioned = np.isin(keys, mentioned.keys)
    # The words of a target that is newer than the learning are not known, which should not count against it.
    is_new = is_mentioned & (columns >= lexicon.width - SPARE_COLUMNS)
    measured["likeness"][is_new], measured["name in the text"][is_new] = _USUAL_LIKENESS, 1
    degree = neighbours.sum(axis=1)[rows]
    folders = np.array([lexicon.folder_number(each.folder) for each in subjects])
    features: dict[str, Floats] = {
        "any pair": np.ones(len(keys)),
        "likeness": np.sqrt(measured["likeness"]),
        "rank by likeness": np.log1p(np.minimum(ranks_within(rows, measured["likeness"]), 40)),
        "name in the text": measured["name in the text"] ** 2,
        "neighbours": np.log1p(measured["neighbours"]),
        "share of neighbours": measured["neighbours"] / np.sqrt((degree + 1) * (habits.degree[columns] + 1)),
        "linked by similar texts": np.sqrt(measured["linked by similar texts"]),
        "linked by similar linkers": np.log1p(measured["linked by similar linkers"]),
        "listed together": np.log1p(measured["listed together"]),
        "links back": measured["links back"],
        "links back from a list": measured["links back"] * np.log1p(habits.out_degree[columns]),
        "links to the target": np.log1p(habits.in_degree[columns]),
        "links of the source": np.log1p(links.sum(axis=1)[rows]),
        "same folder": (folders[rows] == lexicon.folders[columns]).astype(np.float32),
        "placeholder": lexicon.is_placeholder[columns].astype(np.float32),
    }
    places = np.searchsorted(mentioned.keys, keys[is_mentioned])
    for name in ("likeness", "links back", "links to the target", "linked by similar texts", "name in the text"):
        features[f"{name}, with a mention"] = features[name] * is_mentioned
    for name, values in mentioned.features.items():
        features[name] = np.zeros(len(keys), np.float32)
        features[name][is_mentioned] = values[places]
    mentions = np.zeros(len(keys), MENTION)
    mentions[is_mentioned] = mentioned.mentions[places]
    return Evidence(rows, columns, features, mentions)
