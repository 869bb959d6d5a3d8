"""Bytes as the verbs take and give them. Large ones are converted in pieces, so that other threads get their turn."""

import asyncio
import binascii
import io

from khive_desktop.model.attachments import check_size, size_words
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.steps import Origin
from khive_desktop.runtime.pack import Call

#: In base64 this fills the 8 MiB of a reply to an agent.
MOST_BYTES_FOR_AGENTS = 6 * 2**20
# A whole number of groups, whether of three bytes or of four characters.
_PIECE = 3 * 2**18


def _decoded(text: str) -> bytes:
    content = io.BytesIO()
    try:
        if len(text) % 4 or text.find("=") not in (-1, len(text) - 1, len(text) - 2):
            raise ValueError("incorrect padding")
        for start in range(0, len(text), _PIECE):
            content.write(binascii.a2b_base64(text[start : start + _PIECE], strict_mode=True))
    except ValueError as error:
        raise InvalidInput(f"bytes is not base64: {str(error).lower()}", field="bytes") from None
    return content.getvalue()


async def decoded(text: str) -> bytes:
    check_size(len(text) * 3 // 4 - text[-2:].count("="), "the content", "bytes")
    return await asyncio.to_thread(_decoded, text)


def encoded(content: memoryview) -> str:
    pieces = (content[start : start + _PIECE] for start in range(0, len(content), _PIECE))
    return "".join(binascii.b2a_base64(piece, newline=False).decode("ascii") for piece in pieces)


def check_reply_fits(call: Call, size: int, field: str) -> None:
    """Before anything is read, since the transport would only throw it away."""
    if call.token.origin == Origin.AGENT and size > MOST_BYTES_FOR_AGENTS:
        raise InvalidInput(
            f"{size_words(size)} does not fit in a reply, which holds under {size_words(MOST_BYTES_FOR_AGENTS)}; "
            "ask blob.get for one range at a time",
            field=field,
        )
