"""Generating the demo's videos, in which a stick figure acts, so that nothing is downloaded."""
