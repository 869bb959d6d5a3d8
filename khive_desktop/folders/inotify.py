"""Linux takes a watch for each folder, from a small supply. watchdog has no option to leave folders out."""

import os
from collections.abc import Callable

from watchdog.observers.inotify import InotifyEmitter, InotifyObserver, InotifyWatchGroup


class SparingObserver(InotifyObserver):
    """Takes no watch for a folder that `is_left_out`, nor for any inside it."""

    def __init__(self, is_left_out: Callable[[str], bool]) -> None:
        super().__init__()

        class Watches(InotifyWatchGroup):
            def _add_all_callbacks(self, path: bytes) -> None:
                if path != self.path and is_left_out(os.fsdecode(path)):
                    return
                self._add_callback(path)
                for above, names, _ in os.walk(path):
                    inside = {name: os.path.join(above, name) for name in names}  # noqa: PTH118
                    names[:] = [name for name in names if not is_left_out(os.fsdecode(inside[name]))]
                    for name in names:
                        self._add_callback(inside[name])

        class Emitter(InotifyEmitter):
            def on_thread_start(self) -> None:
                root = os.fsencode(self.watch.path)
                self._inotify = Watches(self._inotify_fd, root, self.get_event_mask_from_filter(), is_recursive=True)

        self._emitter_class = Emitter
