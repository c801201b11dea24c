"""Pictures as plain data. A page draws them in HTML, and ``plot`` draws them with matplotlib."""
