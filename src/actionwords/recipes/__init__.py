"""Recipes (all settings of one experiment), and the methods that their settings name."""
