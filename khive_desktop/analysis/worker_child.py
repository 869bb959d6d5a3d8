"""The program that `worker` starts. It runs one job after another, until its parent hangs up."""

import importlib
import os
import traceback
from contextlib import suppress
from functools import partial

from khive_desktop.processes import Parent


def main() -> None:
    parent = Parent()
    importlib.import_module("khive_desktop.analysis.force")
    parent.listen(on_hang_up=partial(os._exit, 0))
    while True:
        function, args, kwargs, wants_frames = parent.messages.get()
        if wants_frames:
            kwargs["on_frame"] = partial(parent.send, "frame")
        try:
            parent.send("result", function(*args, **kwargs))
        except Exception as error:
            error.add_note(traceback.format_exc())
            with suppress(BrokenPipeError):
                parent.send("error", error)


if __name__ == "__main__":
    main()
