"""The user's labels: what they are, how they are edited, and how they are kept safe on disk."""
