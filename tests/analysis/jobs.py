"""Functions for a worker process to run."""

import os
import threading


def report_and_hang(on_frame):
    on_frame(os.getpid())
    threading.Event().wait()
