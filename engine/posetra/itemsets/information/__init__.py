"""``information``: how much of the dependence among a few items lies in pairs, triples and beyond."""
