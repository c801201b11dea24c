"""Pictures of results. Needs the ``plot`` extra."""

from posetra.errors import missing_extra

try:
    import matplotlib  # noqa: F401
except ImportError:
    raise missing_extra("Drawing", "plot") from None
