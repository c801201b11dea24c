"""Leaderboards, whose statements hold together.

``analysis`` is the way in. It has ``design`` choose what to allow for, from the ``profile`` of the
spare columns, and makes a ``board`` for each subgroup, with the notices of ``cautions``.

A board rests on one of two ``model``s. ``wins`` is Bradley-Terry: ``games`` counts, ``strengths``
fits, ``uncertainty`` and ``pooling`` give the errors, and ``next_games`` plans. ``means`` averages
scores and tests them by ``flips``. Both sum their residuals within ``units``, and hand their
standardised differences to ``statements``.
"""
