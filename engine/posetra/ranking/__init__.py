"""Cautious label ranking.

A *learner* turns a query into ``PairEvidence``: for each pair of labels, the weight of evidence and
the part of it that prefers the first. A *rule* turns that and a caution β into a partial order.
A ``Model`` is a fitted learner with its feature scaling, rule and β.
"""
