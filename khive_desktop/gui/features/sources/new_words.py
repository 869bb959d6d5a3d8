"""How a kind or relation that the user has typed is told to an import or a folder's rule."""

from khive_desktop.gui.state.session import Session
from khive_desktop.model.own_words import Sort


def as_choice(session: Session, sort: Sort, word: str, base: str) -> str:
    """A new word comes after its base. It is defined with the first record that gets it."""
    if sort == "relation":
        return word if session.graph.vocabulary.meant(word) else f"{base}/{word}"
    if session.ontology.find_entity_kind(word) or session.graph.vocabulary.kind(word):
        return word
    bound = session.ontology.kinds_behind(word) or [base]
    return f"{base if base in bound else bound[0]}/{word}"


def kind_in(session: Session, choice: str) -> str:
    """The word of a choice, by the name that it has now."""
    base, _, rest = choice.partition("/")
    name = rest if rest and session.ontology.find_entity_kind(base) else choice
    word = session.graph.vocabulary.kind(name)
    return word.name if word else name
