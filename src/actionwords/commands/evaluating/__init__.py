"""The parts of the command `actionwords evaluate`: reading the labels, and applying the models."""
