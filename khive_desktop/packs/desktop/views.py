"""The verbs for named views. A view's name and lock are journaled; what it shows, and where, is not."""

from khive_desktop.model.errors import Conflict
from khive_desktop.model.records import View, shortened, to_json
from khive_desktop.model.values import Json, check_not_blank, new_id
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store.tables import VIEWS
from khive_desktop.store.transaction import Transaction


class NameViewParams(Params):
    name: str
    """Different from every other view's."""
    id: str | None = None
    """The view to rename. Without it, a new view is made."""


class LockViewParams(Params):
    id: str
    """The view."""
    locked: bool = True
    """False unlocks it."""


class DeleteViewParams(Params):
    id: str
    """The view."""


@verb("desktop.name_view", "Declaration")
async def name_view(call: Call, params: NameViewParams) -> Json:
    """Makes a named view for the window to fill, or renames one."""
    name = check_not_blank(params.name, "name").strip()

    def run(tx: Transaction) -> Json:
        view = None if params.id is None else tx.find(params.id, [VIEWS])
        if tx.view_named(name) not in (None, view):
            raise Conflict(f"there is already a view named “{name}”", reason="name_taken", field="name")
        tx.name = f"{'Rename a view to' if view else 'Save the view'} “{shortened(name)}”"
        if view:
            return to_json(tx.save(view, view._replace(name=name)))
        return to_json(tx.add(View(tx.next_seq(VIEWS), new_id(), name, tx.now, tx.now)))

    return await call.write(run)


@verb("desktop.lock_view", "Declaration")
async def lock_view(call: Call, params: LockViewParams) -> Json:
    """Locks a named view, so that its members, positions and filters stay as they are saved."""

    def run(tx: Transaction) -> Json:
        view = tx.find(params.id, [VIEWS])
        tx.name = f"{'Lock' if params.locked else 'Unlock'} the view “{shortened(view.name)}”"
        return to_json(tx.save(view, view._replace(locked=params.locked)))

    return await call.write(run)


@verb("desktop.delete_view", "Declaration")
async def delete_view(call: Call, params: DeleteViewParams) -> Json:
    """Deletes a named view, and none of the records in it."""

    def run(tx: Transaction) -> Json:
        view = tx.find(params.id, [VIEWS])
        tx.remove_all([view])
        tx.name = f"Delete the view “{shortened(view.name)}”"
        return {"deleted": True, "id": view.id}

    return await call.write(run)
