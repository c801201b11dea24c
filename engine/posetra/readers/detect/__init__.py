"""From a sample to a plan. Pure functions, which record each guess."""
