"""What has been learnt of one namespace's links, which follows small changes without learning again."""

import threading
from collections.abc import Collection, Iterator

from khive_desktop.analysis.suggesting.inputs import Subject
from khive_desktop.analysis.suggesting.learning import Pair
from khive_desktop.analysis.suggesting.model import Model, learn
from khive_desktop.analysis.suggesting.reading import Reading
from khive_desktop.model.records import Edge
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.substrate import Substrate, among
from khive_desktop.packs.desktop.suggestions.prose import Prose
from khive_desktop.packs.desktop.suggestions.subjects import read_subjects
from khive_desktop.packs.desktop.suggestions.suggestion import Suggestion, from_guess
from khive_desktop.store import folders, journal, suggestions
from khive_desktop.store.last_known import last_known
from khive_desktop.store.reader import Reader

# How many each record may bring to the best of the whole graph, and the score that they need.
_BEST_PER_RECORD, _BEST_FROM = 3, 0.25
# Without a mention, a link takes more than a glance to judge.
_BEST_WITHOUT_A_MENTION_FROM = 0.5
# More changed rows than this at once are an import or the like, after which it is quicker to learn again.
_MOST_FOLLOWED = 1000
_MOST_MENTIONS_OF_A_NEW_NAME = 30
_WORN_SHARE = 0.05

_Read = list[tuple[Subject, Prose]]


def _rejected(reader: Reader) -> set[Pair]:
    return {(source, target) for source, target, relation in suggestions.rejected(reader) if relation == PLAIN_LINK}


def _entities_behind(reader: Reader, seqs: Collection[int]) -> set[int]:
    """Those whose names, text or links these rows are."""
    edges = (last_known(reader, seq) for seq in among(seqs, [Substrate.EDGE]))
    sources = [edge.source_seq for edge in edges if isinstance(edge, Edge)]
    owners = folders.page_owners(reader, among(seqs, [Substrate.NOTE])).values()
    return {*among([*seqs, *sources], [Substrate.ENTITY]), *(owner.seq for owner in owners)}


def _suggested(
    model: Model, read: _Read, readings: list[Reading], rejected: set[Pair], limit: int, least: float
) -> Iterator[Suggestion]:
    prose_of = {subject.seq: prose for subject, prose in read}
    sources = [each for each in readings if not each.subject.is_placeholder]
    return (from_guess(guess, prose_of[guess.source]) for guess in model.guess(sources, rejected, limit, least))


def survey(reader: Reader, namespace: str, limit: int, least: float) -> tuple[Model, list[Suggestion]]:
    """Learns afresh, and suggests for every entity."""
    read = list(read_subjects(reader, suggestions.live_entities(reader, namespace)))
    rejected = _rejected(reader)
    model, readings = learn([subject for subject, _ in read], rejected)
    return model, list(_suggested(model, read, readings, rejected, limit, least))


class Learnt:
    """It is made in a worker and used on the readers' threads. Its answers are None once it cannot follow the store."""

    _in_use = threading.Lock()

    def __init__(self, reader: Reader, namespace: str) -> None:
        self._namespace = namespace
        self._step = journal.latest_id(reader)
        self._rejected = _rejected(reader)
        self._model, self._best = survey(reader, namespace, _BEST_PER_RECORD, _BEST_FROM)
        #: The sources whose part of `_best` is out of date.
        self._stale: set[int] = set()
        self._changed: set[int | Pair] = set()

    @property
    def is_worn(self) -> bool:
        """Whether enough was changed or rejected since, that learning again would make a difference."""
        return len(self._changed) > _WORN_SHARE * len(self._model.lexicon.seqs)

    def of_record(self, reader: Reader, seq: int, limit: int, least: float) -> list[Suggestion] | None:
        with self._in_use:
            return self._guess(reader, [seq], limit, least) if self._follow(reader) else None

    def best(self, reader: Reader) -> list[Suggestion] | None:
        with self._in_use:
            if not self._follow(reader):
                return None
            anew = self._guess(reader, self._stale, _BEST_PER_RECORD, _BEST_FROM) if self._stale else []
            self._best = [each for each in self._best if each.source not in self._stale] + anew
            self._stale = set()
            return [each for each in self._best if each.words or each.score >= _BEST_WITHOUT_A_MENTION_FROM]

    def _read(self, reader: Reader, seqs: Collection[int]) -> _Read:
        return list(read_subjects(reader, suggestions.live_entities(reader, self._namespace, seqs)))

    def _guess(self, reader: Reader, seqs: Collection[int], limit: int, least: float) -> list[Suggestion]:
        read = self._read(reader, seqs)
        readings = [self._model.lexicon.read(subject) for subject, _ in read]
        return list(_suggested(self._model, read, readings, self._rejected, limit, least))

    def _follow(self, reader: Reader) -> bool:
        step = journal.latest_id(reader)
        if step <= self._step:
            return True
        rows = suggestions.touched_since(reader, self._step, _MOST_FOLLOWED)
        if rows is None:
            return False
        lexicon = self._model.lexicon
        changed = _entities_behind(reader, rows)
        subjects = [subject for subject, _ in self._read(reader, changed)]
        if not lexicon.has_room_for(subject.seq for subject in subjects):
            return False
        renamed = [subject for subject in subjects if subject.names != lexicon.names.get(subject.seq)]
        for name in {name for subject in renamed for name in subject.names}:
            self._stale |= _entities_behind(reader, suggestions.saying(reader, name, _MOST_MENTIONS_OF_A_NEW_NAME))
        gone = changed - {subject.seq for subject in subjects}
        for seq in gone:
            lexicon.retire(seq)
        for subject in subjects:
            lexicon.name(subject)
        rejected = _rejected(reader)
        judged = rejected ^ self._rejected
        doubted = {*gone, *(subject.seq for subject in renamed), *(target for _, target in judged)}
        self._stale |= changed | {source for source, _ in judged}
        self._stale |= {each.source for each in self._best if each.target in doubted}
        self._changed |= {*changed, *judged}
        self._step, self._rejected = step, rejected
        return True
