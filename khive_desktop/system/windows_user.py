"""Who we are to Windows, and how it is told that something is ours alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import pywintypes
import win32api
import win32security


@cache
def user_id() -> str:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    return str(win32security.ConvertSidToStringSid(user))


def descriptor(text: str) -> Any:
    """From the Security Descriptor Definition Language."""
    return win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(text, win32security.SDDL_REVISION_1)


@contextmanager
def os_errors() -> Iterator[None]:
    """pywin32's errors are not Python's."""
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, None, error.winerror) from error
