"""The version of the package, which stores and reports record."""

__version__ = "0.2.0"
