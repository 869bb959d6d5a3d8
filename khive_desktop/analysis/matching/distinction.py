"""How far what two names share singles them out: John Smith says less than Ada Lovelace, and less in a crowd."""

from collections import Counter

import numpy as np

from khive_desktop.analysis.matching import terms
from khive_desktop.analysis.matching.comparison import Levels
from khive_desktop.analysis.matching.inputs import Floats, Rows
from khive_desktop.analysis.matching.names import Relation
from khive_desktop.analysis.matching.profiles import Profiles

# In nats: how much each letter narrows down the words one slip away, and the names with that acronym.
_LETTER_OF_A_TYPO, _LETTER_OF_AN_ACRONYM = 0.9, 2.0
_WORD_OF_A_PHRASE = 2.0


def distinction(profiles: Profiles, left: Rows, right: Rows, relation: Levels) -> Floats:
    """In nats. Zero is just enough to pick two records out of the collection."""
    words = profiles.name_words
    real_words = terms.weighted(words, np.array([len(w) > 2 for w in profiles.vocabulary.numbers] or [False], float))
    letters = np.array([len(name.letters) for name in profiles.names])
    family = _family_name_distinction(profiles)
    found = np.zeros(len(left), np.float32)
    # Turing is a rare name among people, however many concepts are called after him.
    for crowd in (profiles.is_person, ~profiles.is_person):
        pairs = np.flatnonzero(crowd[left])
        a, b, related = left[pairs], right[pairs], relation[pairs]
        peers = words[profiles.census[crowd[profiles.census]]]
        size = max(peers.shape[0], 2)
        needed = np.log(size / 2)
        telling = terms.weighted(words, np.log(size / np.clip(terms.holders(peers), 2, size)))
        own, shared = telling.sum(axis=1), terms.dots(telling, words, a, b)
        plainer, odder = np.minimum(own[a], own[b]), np.maximum(own[a], own[b])
        shortest = np.minimum(letters[a], letters[b])

        # A misspelling is rare. Two spellings that are both in common use are two words.
        in_use = np.maximum(0, needed - (odder - shared))
        as_typo = plainer - needed - in_use - np.maximum(0, needed - _LETTER_OF_A_TYPO * shortest)
        as_acronym = np.minimum(0, _LETTER_OF_AN_ACRONYM * shortest - needed)
        # The words of a phrase go together, so their rarities do not add up; yet a long phrase is never chance.
        phrase = _WORD_OF_A_PHRASE * (terms.dots(real_words, words, a, b) - 2)
        in_part = np.minimum(shared - needed, np.maximum(phrase, 0))
        as_initials = np.maximum(shared - needed, family[a])
        cases = (Relation.SAME, Relation.TYPO, Relation.INITIALS, Relation.ACRONYM)
        measured = np.select(
            [related == case for case in cases], [plainer - needed, as_typo, as_initials, as_acronym], in_part
        )
        is_whole = related <= Relation.TYPO
        found[pairs] = np.where(is_whole & (phrase > 0), np.maximum(measured, phrase - _WORD_OF_A_PHRASE), measured)
    return np.where(np.minimum(letters[left], letters[right]) > 0, found, 0)


def _family_name_distinction(profiles: Profiles) -> Floats:
    """A family name is common if it goes with many initials, and not because one author has many spellings."""
    keys = [name.initial_and_family for name in profiles.names]
    initials = Counter(key[1] for key in set(keys) if key)
    return np.array([-1.5 * np.log(initials[key[1]]) if key else -np.inf for key in keys])
