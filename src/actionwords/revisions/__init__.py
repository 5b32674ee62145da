"""How a result's key depends on the code that computes it."""
