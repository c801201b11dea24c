"""What a test of itemsets holds fixed, and how that is chosen.

``profile`` measures a log, ``choice`` turns the measurements and the options into the ``Design`` of
``record``, and ``arrangement`` gives each basket its stratum under that design.
"""
