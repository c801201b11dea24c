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
CANDIDATE_CELLS = 100_000_000
"""Candidates × 2^size, summed over the sizes."""
PATTERNS = 5_000_000
PERMUTED_ROWS = 2_000_000_000
"""Rows × permutations."""
