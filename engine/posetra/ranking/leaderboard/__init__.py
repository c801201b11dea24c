"""Leaderboards, whose statements hold together.

``analysis`` is the way in. ``preparing`` checks the request and makes each board's ``games``.
``design`` chooses what to allow for, from the ``profile`` of the spare columns. Each subgroup then
gets a ``board``, with the notices of ``cautions``.

A board rests on one of two ``model``s. ``wins`` is Bradley-Terry: ``numerics.strengths`` fits it,
``uncertainty`` and ``pooling`` give the errors, and ``next_games`` plans. ``means`` averages scores
and tests them by ``flips``. Both sum their residuals within ``units``, and hand their standardised
differences to ``statements``.
"""
