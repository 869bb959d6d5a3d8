"""The place that activity and memory share."""

from khive_desktop.gui.shell.places import Place, Places

ICON = "robot-outline"


def agents_place(places: Places) -> Place:
    """It is out of the sidebar until one of the two finds something to show."""
    place = places.place("Agents", ICON)
    place.set_listed(False)
    return place
