"""Limits on how many trajectories' patches wait in memory before they are described.

Only a random sample of a video's trajectories is kept. The size of that sample is called the cap.
The image patches along a trajectory are held in memory, without computing their descriptors, until
it is known whether the sample includes it.
"""

#: Up to this cap, only the volumes that the cap keeps in the end are described.
LARGEST_WAITING_CAP = 4000
ROOM = 1.5  # so many times the cap may wait
#: The fewest and the most volumes that wait, whatever the cap.
HELD = 1024, ROOM * LARGEST_WAITING_CAP
