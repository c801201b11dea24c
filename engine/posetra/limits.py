"""The sizes past which Posetra refuses a job. ``docs/limits.md`` lists them for users."""

LINE_BYTES = 16 * 2**20
BASKET_ITEMS = 100_000
LABELS = 500
BOARD_LABELS = 2_000
"""Labels of games, and of a leaderboard, whose covariance is dense."""
ROW_PAIRS = 2_000_000_000
"""Rows × pairs of labels, each of which takes a byte."""
CATEGORIES = 1_000
"""Values of one nominal feature."""
POSET_NODES = 100_000
POSET_PAIRS = 30_000_000
"""Comparable pairs of nodes."""
MIXED_ELEMENTS = 2_000
"""Elements of a poset for the mixed distribution, whose solve is dense."""
ITEMSET_SIZE = 10
DIRECT_TERMS = 3_000
"""Terms and background effects in one item's regression under ``--direct``."""
CHANGE_LEVELS = 100
"""Values of ``--between``."""
INFORMATION_ITEMS = 20
"""Items of ``information``, which fits all 2^n states."""
VARIABLES = 300
"""Columns that ``variables`` tests."""
VARIABLE_LEVELS = 50
"""Levels of one of them. The rarest values of a nominal column share the last."""
VARIABLE_STRATA = 100
VARIABLE_CELLS = 200_000_000
"""Cells of the tables of all their pairs and triples, in all strata."""
VARIABLE_TERMS = 600
"""Coefficients in one column's regression on the others."""
DIRECT_ROWS = 30_000
"""Rows on which ``variables`` searches for direct links. A longer table is sampled."""
CANDIDATE_CELLS = 100_000_000
"""Candidates × 2^size, summed over the sizes."""
PATTERNS = 5_000_000
PERMUTED_ROWS = 2_000_000_000
"""Rows × permutations."""
