"""Shaping batches into ``Transactions``: one module for each layout."""
