"""Qt stays on the GUI thread, since PySide's table of classes has no lock."""

import asyncio
import subprocess
import sys
import threading

_NAME_WHAT_THREADS_IMPORT = """
import asyncio, sys, threading
from khive_desktop.gui.features.store.start import preloading

class Onlooker:
    def find_spec(self, name, path, target=None):
        if threading.current_thread() is not threading.main_thread():
            print(name)

sys.meta_path.insert(0, Onlooker())
asyncio.run(preloading.import_the_runtime())
asyncio.run(preloading.import_the_workbench())
assert "khive_desktop.gui.shell.workbench" in sys.modules
"""


def test_no_thread_imports_a_module_that_defines_qt_classes():
    done = subprocess.run([sys.executable, "-c", _NAME_WHAT_THREADS_IMPORT], capture_output=True, text=True, check=True)
    imported = done.stdout.split()
    assert "numpy" in imported
    of_the_window = [name for name in imported if name.startswith(("PySide6", "pyqtgraph", "khive_desktop.gui"))]
    assert "khive_desktop.gui.api.opening" in of_the_window
    assert all(name.startswith("khive_desktop.gui.api") for name in of_the_window)


async def test_more_calls_from_a_thread_than_the_socket_holds_all_arrive_in_order(qapp):
    loop, heard, finished = asyncio.get_running_loop(), [], asyncio.Event()

    def call():
        for number in range(3000):
            loop.call_soon_threadsafe(heard.append, number)
        loop.call_soon_threadsafe(finished.set)

    (caller := threading.Thread(target=call)).start()
    caller.join()
    await finished.wait()
    assert heard == list(range(3000))


async def test_work_for_a_thread_gets_a_plain_one(qapp):
    assert type(await asyncio.to_thread(threading.current_thread)) is threading.Thread
