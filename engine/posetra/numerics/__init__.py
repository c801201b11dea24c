"""The mathematics of partial orders, in pure NumPy."""
