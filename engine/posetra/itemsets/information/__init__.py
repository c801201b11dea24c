"""``information``: how much of the dependence among a few items lies in each order."""
