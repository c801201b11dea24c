"""Bradley-Terry leaderboards, whose statements hold together.

``games`` counts, ``strengths`` fits, ``uncertainty`` measures, ``statements`` tests,
``next_games`` plans, and ``analysis`` makes the result.
"""
