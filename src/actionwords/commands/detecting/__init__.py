"""The parts of the command `actionwords detect`."""
