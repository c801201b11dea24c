"""The public functions: each opens its source, and calls an analysis with canonical tables."""
