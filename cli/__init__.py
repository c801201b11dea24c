"""The ``posetra`` command. Each command parses, makes one library call and renders."""

import gc
import importlib
import pkgutil

from . import stopping

# Importing makes many objects and no garbage, so the collector would only slow the start.
gc.disable()
try:
    with stopping.at_once():
        from .application import app

        # A module adds its commands as it is imported.
        for module in pkgutil.iter_modules(__path__):
            importlib.import_module(f"{__name__}.{module.name}")
        gc.freeze()  # Neither later collections nor the exit need visit the libraries.
finally:
    gc.enable()

__all__ = ["app"]
