"""The mathematics of partial orders, in pure NumPy. Imports nothing else of Posetra."""
