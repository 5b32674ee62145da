"""Finding bouts in long recordings: windows, their scores over time, and how good the bouts are."""
