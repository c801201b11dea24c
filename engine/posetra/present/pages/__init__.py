"""A result as a page: plain data first, which the templates then turn into HTML."""
