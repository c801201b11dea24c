"""Paths, containers and frames as batches of Arrow columns."""
