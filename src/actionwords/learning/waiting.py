"""How many volumes wait in memory until it is known whether a cap keeps their trajectories."""

#: Up to this cap, only the volumes that the cap keeps in the end are described.
LARGEST_WAITING_CAP = 4000
ROOM = 1.5  # so many times the cap may wait
#: The fewest and the most volumes that wait, whatever the cap.
HELD = 1024, ROOM * LARGEST_WAITING_CAP
