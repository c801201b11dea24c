from pathlib import Path

from posetra._datasets import made_up


def prepare():
    """The files that `make demo` leaves."""
    for name in made_up.FILES:
        Path(name).write_bytes(made_up.as_csv(name))
