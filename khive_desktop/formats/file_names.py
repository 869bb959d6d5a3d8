"""Names that a page's file can have on every system to which its folder may be synced."""

import re

#: What Windows or Android refuses in a name, and what would keep a link from reaching it.
NOT_IN_A_NAME = re.compile(r'[\\/:*?"<>|#^\[\]\x00-\x1f\x7f]')
#: Windows takes a name that starts so for a device, whatever its ending.
DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(?= *(\.|$))", re.IGNORECASE)
# Room is left for a number and an ending.
_NAME_BYTES = 200


def file_name(name: str) -> str:
    """One like it that is safe."""
    safe = " ".join(NOT_IN_A_NAME.sub(" ", name).split()).encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ")
    return (f"_{safe}" if DEVICE.match(safe) else safe) or "Untitled"
