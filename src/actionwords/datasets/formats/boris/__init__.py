"""Reads the projects and exports of BORIS, a tool for coding behaviour in videos."""
