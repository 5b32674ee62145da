"""Local features: frames in, one row per trajectory or interest point out."""
