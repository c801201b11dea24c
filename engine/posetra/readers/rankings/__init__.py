"""Readers of rankings and games.

``read`` is the way in. ``layout`` says which ``form`` a table has, with ``guessing`` and
``completing`` for the columns that the user did not name, and ``reading`` follows that layout.
``played`` finds the rows that are no games, and ``outcome_codes`` has the ways to write a result.
"""
