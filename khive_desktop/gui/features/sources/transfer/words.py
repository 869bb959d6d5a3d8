"""The rows of the preview in which a file's words for kinds and relations are given ours."""

from collections.abc import Callable
from functools import partial

from khive_desktop.gui.api.transfer import Word
from khive_desktop.gui.features.sources.new_words import as_choice
from khive_desktop.gui.features.sources.transfer.choices import Cell, Choice, WordChoice
from khive_desktop.gui.state.session import Session
from khive_desktop.model.own_words import Sort
from khive_desktop.model.records import counted, relation_words, shortened
from khive_desktop.model.relations import RELATIONS

HEADERS = ("In the files", "Rows", "Becomes", "A sort of", "")
_RELATIONS = {relation: relation_words(relation) for relation in sorted(RELATIONS) if relation != "annotates"}


def word_cells(session: Session, sort: Sort, said: Word, choose: Callable[[str], object]) -> list[Cell]:
    """`choose` is given what the word is to become."""
    words = session.graph.vocabulary
    text = shortened(said["word"], 200) or "(no relation given)"
    own = said.get("own")
    built_in = {kind: kind for kind in session.ontology.entity_kinds} if sort == "kind" else _RELATIONS
    if own and said.get("is_inverse") and (word := words.relation(own)):
        own = word.inverse or said["word"]
    names = [own, shortened(said["word"], 64) * said["is_kept"], *(w.name for w in words.words if w.sort == sort)]
    titles = {name: name for name in names if name} | built_in

    def take(word: str) -> None:
        choose(as_choice(session, sort, word, said["as"]))

    becomes = WordChoice(f"{text} becomes", sort, titles, words, own or said["as"], take)
    base: Cell = built_in.get(said["as"], said["as"]) if own else ""
    if own and said.get("is_new"):
        bound = session.ontology.kinds_behind(own) if sort == "kind" else []
        bases = {name: title for name, title in built_in.items() if name in bound or not bound}
        base = Choice(f"{text} is a sort of", bases, said["as"], partial(_choose_base, choose, own))
    return [text, f"{said['rows']:,}", becomes, base, _remark(sort, said)]


def _choose_base(choose: Callable[[str], object], word: str, base: str) -> None:
    choose(f"{base}/{word}")


def _remark(sort: Sort, said: Word) -> str:
    if unfit := said.get("unfit"):
        return f"{counted(unfit, 'row')} will be “links to”: the ends don't fit"
    if said["is_kept"]:
        return "The word is kept as " + ("a tag" if sort == "kind" else "the edge's label")
    if said.get("is_inverse"):
        return f"The inverse of “{said.get('own')}”"
    return f"A new {sort} of your own" if said.get("is_new") else ""
