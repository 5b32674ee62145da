"""Pretrained networks as sources of features."""
