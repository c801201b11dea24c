"""Files, frames and queries to canonical tables. Every form of input is checked here, once.

``detect`` turns a sample into a plan, and ``scan`` follows it to give ``RawRows`` (lines of cells,
perhaps ragged) or a ``TableStream`` (named columns). ``source`` joins the two for any input.
``transactions`` and ``rankings`` then shape the batches by their layout.
"""
