"""An event that needs no Qt."""

from khive_desktop.gui.api.events import Event

__all__ = ["Event"]
