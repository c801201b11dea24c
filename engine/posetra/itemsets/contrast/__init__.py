"""``contrast``: the itemsets that go with an outcome."""
