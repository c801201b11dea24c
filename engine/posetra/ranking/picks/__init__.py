"""Shortlists: the K labels to try, or the fewest that probably hold the best."""
