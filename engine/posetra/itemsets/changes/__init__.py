"""``changes``: the interactions whose θ differs between periods or segments."""
