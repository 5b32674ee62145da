"""The parts of the command `actionwords train`."""
