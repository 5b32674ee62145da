"""The parts of the command `actionwords show`."""
