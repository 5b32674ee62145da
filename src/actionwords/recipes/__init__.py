"""Recipes, which name every choice behind a score, and the methods that those names stand for."""
