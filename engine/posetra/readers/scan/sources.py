"""The former home of ``paths_of``."""

from posetra.readers.scan.paths import paths_of

__all__ = ["paths_of"]
