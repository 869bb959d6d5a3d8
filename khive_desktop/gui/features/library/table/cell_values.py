"""What typed or pasted text becomes in a cell. It knows no Qt."""

from typing import Any

from khive_desktop.gui.state.columns.snapshot import Field
from khive_desktop.model.property_types import Property, value_to_store


def new_value(field: Field, prop: Property, text: str, previous: Any) -> Any:
    """`None` clears the cell. Nothing is worked out: `=1+1` and `007` stay as they are."""
    if not text.strip():
        return None
    return text if field.type == "text" else value_to_store(text, prop.type, previous)
