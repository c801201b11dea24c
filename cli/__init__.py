"""The ``posetra`` command. Each command parses, makes one library call and renders."""

import gc

from . import stopping

# Importing makes many objects and no garbage, so the collector would only slow the start.
gc.disable()
try:
    with stopping.at_once():
        from .application import app

        gc.freeze()  # Later collections need not visit the libraries.
finally:
    gc.enable()

__all__ = ["app"]
