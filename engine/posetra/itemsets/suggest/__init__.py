"""What belongs with a cart: a log-linear model of the item that is missing from a basket."""
