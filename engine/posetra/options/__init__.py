"""The options of each analysis, declared once: their types, defaults, help and checks."""
