"""Writing the output folder of `actionwords detect`, which finds actions in long recordings.

The modules name the files, write the CSV tables, remember which recordings are finished, and
protect files that the user has corrected.
"""
