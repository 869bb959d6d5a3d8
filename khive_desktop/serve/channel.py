"""How agents reach the program that serves a store. Only its user can open the channel."""

import sys

if sys.platform == "win32":
    from khive_desktop.serve.named_pipe import connect, find, listen
else:
    from khive_desktop.serve.unix_socket import connect, find, listen

__all__ = ["connect", "find", "listen"]
