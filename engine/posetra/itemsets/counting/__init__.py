"""Finding candidate itemsets, and counting the baskets that hold them."""
