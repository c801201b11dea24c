"""The analyses of transactions: a folder for each, on top of ``counting``."""
