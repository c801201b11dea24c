"""Bradley-Terry leaderboards, whose statements hold together.

``games`` counts, ``strengths`` fits, and ``uncertainty`` measures, with ``sandwich`` and
``pooling``. ``statements`` tests, and ``next_games`` plans. ``board`` takes one board through these
steps, and ``analysis`` makes the result, with the notices of ``cautions``.
"""
