"""Labelled videos: their formats, protocols and vocabulary pools."""
