"""What a store says in its own words."""

from khive_desktop.store.vocabulary import read_vocabulary
from tests.folders.vault import Picture


def said(kg):
    return sorted(kg.read(Picture).edges)


def kinds(kg):
    return {name: (entity.kind, entity.own_kind) for name, entity in kg.read(Picture).entities.items()}


def words(kg):
    return {word.name: word.base for word in kg.read(read_vocabulary).words}


def edge(kg, *triple):
    return kg.read(Picture).edges[triple]
