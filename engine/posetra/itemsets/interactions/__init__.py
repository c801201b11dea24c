"""``interactions`` and ``explain``: the itemsets that their smaller parts do not explain."""
