"""The same order lines as for the page on interactions."""

import runpy
from pathlib import Path

prepare = runpy.run_path(str(Path(__file__).with_name("interactions.py")))["prepare"]
