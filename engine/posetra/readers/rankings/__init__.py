"""Readers of rankings and games.

``read`` is the way in. ``layout`` says which ``form`` a table has, and ``reading`` follows it.
``completing`` finds the columns that the user did not name, by ``guessing``, and ``doubts`` stops
a guess that the table speaks against.
``played`` finds the rows that are no games, and ``outcome_codes`` has the ways to write a result.
"""
