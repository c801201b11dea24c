"""``decompose``: the information in each node of a poset."""
