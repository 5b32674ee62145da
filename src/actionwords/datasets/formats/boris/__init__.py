"""BORIS: its projects and exports are read as observations, which are then placed in videos."""
