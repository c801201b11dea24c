"""Shaping batches into ``Rankings`` and ``Queries``: one module for each layout."""
