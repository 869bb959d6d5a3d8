"""Every action is declared once, as a `Command`; menus, context menus, shortcuts and the palette are made from it."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any


def _always() -> bool:
    return True


@dataclass(frozen=True)
class Command:
    """`menu` is a path such as "View/Colour by"; a new `section` within a menu starts after a separator.

    Commands with `checked` show a tick. Those with `on_canvas` have shortcuts that work only while the canvas has
    the keyboard, so they may be plain letters. Those with `in_context` are offered on a right click, when enabled.
    """

    id: str
    title: str
    run: Callable[[], Coroutine[Any, Any, None] | None]
    menu: str
    section: str = ""
    keys: tuple[str, ...] = ()
    icon: str | None = None
    enabled: Callable[[], bool] = _always
    checked: Callable[[], bool] | None = None
    on_canvas: bool = False
    in_context: bool = False
    #: So that a right click offers it only where it is likely to be wanted.
    in_context_if: Callable[[], bool] = _always
    #: The one pane that offers it by those two ways. By default, each that shows the selection does.
    only_in: str = ""
    #: What the command would act on now, shown after its title.
    subject: Callable[[], str] = str

    @property
    def full_title(self) -> str:
        return f"{self.title}: {subject}" if (subject := self.subject()) else self.title

    @property
    def searched_title(self) -> str:
        """The title as it reads outside its menu: "Colour by: Kind"."""
        submenu = self.menu.partition("/")[2]
        is_clear = submenu.lower() in self.title.lower()
        return self.title if is_clear else f"{submenu}: {self.title}"
