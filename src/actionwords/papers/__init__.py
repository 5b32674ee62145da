"""The experiments that the two papers ran and the conclusions that they drew, written as data."""
