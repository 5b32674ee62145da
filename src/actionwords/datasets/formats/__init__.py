"""Readers of the files that annotation tools write: BORIS, ELAN and DeepEthogram."""
