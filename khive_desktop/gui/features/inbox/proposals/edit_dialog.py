"""Edit and approve: a changeset's fields, with a choice of kinds, of an edge's ends, and of the relations that fit."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from khive_desktop.gui.features.inbox.proposals.draft import Draft, Field, Path
from khive_desktop.gui.features.inbox.proposals.end_box import EndBox
from khive_desktop.gui.features.inbox.proposals.wording import end_names
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.fields import GrowingEdit
from khive_desktop.gui.kit.theme import GAP_L, GAP_M
from khive_desktop.gui.kit.widgets import STRETCH, column, holder, label, row, scrolling
from khive_desktop.gui.kit.word_box import WordBox
from khive_desktop.gui.state.session import Session
from khive_desktop.model.ontology import End
from khive_desktop.model.own_words import Sort, word_key
from khive_desktop.model.records import Endpoint, Entity, relation_words, shortened
from khive_desktop.model.relations import RELATIONS, known_relation
from khive_desktop.model.values import full_id

_MOST_FIELDS = 200
_TURNED = " turned"
#: These share a line with the field before them.
_BESIDE = ("Kind", "Weight", "To")


class EditDialog(Dialog):
    """`stored` has the records that the draft names, by id, and `names` what to call each place in it."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        *,
        draft: Draft,
        stored: Mapping[str, Endpoint],
        names: Mapping[Path, str],
        approve: Callable[[Draft], Awaitable[object]],
    ) -> None:
        super().__init__(parent, "Edit and approve", "Approve", 620)
        self._session = session
        self._ontology = session.ontology
        self._words = draft.with_new_words(session.ontology, session.graph.vocabulary)
        self._draft = draft
        self._stored = dict(stored)
        self._end_names = end_names(stored, draft)
        self.ends: dict[Path, EndBox] = {}
        self._approve = approve
        self.editors: dict[Path, GrowingEdit] = {}
        self.choices: dict[Path, WordBox] = {}
        self._chosen: dict[Path, str] = {}
        fields = draft.fields()[:_MOST_FIELDS]
        form = column()
        line = row()
        place = None
        for each in fields:
            if each.place != place and each.place in names:
                form.addSpacing(0 if place is None else GAP_L)
                form.addWidget(label(shortened(names[each.place], 120), "strong", wrap=True))
            if each.title not in _BESIDE or each.place != place:
                form.addLayout(line := row())
            line.addLayout(self._editor(each), 1 if each.title in ("Kind", "Weight") else 3)
            place = each.place
        self._offer_relations()
        form.setContentsMargins(0, 0, GAP_M, 0)
        self.body.addWidget(scrolling(holder(column(form, STRETCH))), 1)
        self.footer.insertWidget(0, label("Ctrl+Enter approves", "muted"))
        lines = sum(each.title not in _BESIDE for each in fields)
        self.resize(self.minimumWidth(), min(190 + 68 * lines + 30 * len(names), parent.window().height() - 80))
        start = next((each.path for each in fields if each.text and each.path not in self.ends), fields[0].path)
        if editor := self.editors.get(start):
            editor.selectAll()
        (editor or self.choices[start]).setFocus()

    async def submit(self) -> bool:
        typed = {path: editor.text() for path, editor in self.editors.items()}
        typed |= {path: box.reference for path, box in self.ends.items()}
        coined: dict[tuple[Sort, str], None] = {}
        for path, box in self.choices.items():
            chosen = box.word
            is_kind = path[-1] != "relation"
            if box.is_new and not (is_kind and self._ontology.find_entity_kind(chosen)):
                coined["kind" if is_kind else "relation", chosen] = None
            typed[path] = chosen.removesuffix(_TURNED)
            if chosen.endswith(_TURNED):
                source, target = ((*path[:-1], end) for end in ("source", "target"))
                typed |= {source: typed[target], target: typed[source]}
        retyped = {path: text for path, text in typed.items() if text != self._draft.text_at(path)}
        await self._approve(replace(self._draft, retyped=retyped, coined=list(coined)))
        return True

    def _editor(self, field: Field) -> QLayout:
        editor: QWidget
        if field.title in ("Kind", "Relation"):
            editor = self.choices[field.path] = WordBox("kind" if field.title == "Kind" else "relation")
            editor.chosen.connect(partial(self._choose, field.path))
            self._chosen[field.path] = field.text
            if field.title == "Kind":
                editor.offer_kinds(self._ontology, self._words, field.text)
        elif field.title in ("From", "To"):
            editor = self.ends[field.path] = EndBox(self._session, self._end_names, field.text)
            editor.found.connect(self._remember)
            editor.changed.connect(self._offer_relations)
        else:
            editor = self.editors[field.path] = GrowingEdit(one_line=field.title not in ("Description", "Content"))
            editor.setPlainText(field.text)
        return column(self.field(field.title, editor, repr(field.path)), STRETCH, gap=0)

    def _remember(self, entity: Entity) -> None:
        self._stored[entity.id] = entity

    def _choose(self, path: Path, chosen: str) -> None:
        self._chosen[path] = chosen
        if path[-1] == "kind":
            self._offer_relations()

    def _offer_relations(self) -> None:
        self._chosen |= {path: box.word for path, box in self.choices.items() if box.count()}
        ends = self._draft.ends(self._ontology, self._words, self._stored, self._chosen)
        for path, box in self.choices.items():
            if path[-1] == "relation":
                references = (self.ends[*path[:-1], end].reference for end in ("source", "target"))
                source, target = (ends.get(each) or ends.get(full_id(each) or "") for each in references)
                titles = self._relations(source, target)
                chosen = known_relation(self._chosen[path]) or self._chosen[path]
                meant = self._words.meant(chosen.removesuffix(_TURNED))
                if meant and word_key(chosen) not in map(word_key, titles):
                    titles[chosen] = f"{relation_words(chosen.removesuffix(_TURNED))} (does not fit these ends)"
                box.offer(titles, self._words, chosen)

    def _relations(self, source: End | None, target: End | None) -> dict[str, str]:
        if source is None or target is None:
            return {}
        forward, backward = (self._ontology.legal_relations(*pair) for pair in ((source, target), (target, source)))
        turned = (name for name in backward if not RELATIONS[name].symmetric)
        own = [word.name for word in self._words.relations if word.base in forward]
        own += [word.inverse for word in self._words.relations if word.inverse and word.base in backward]
        return (
            {name: name for name in own}
            | {name: relation_words(name) for name in forward}
            | {name + _TURNED: f"{relation_words(name)}, the other way round" for name in turned}
        )
