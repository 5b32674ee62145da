"""Writing the output folder of `actionwords detect`, which finds actions in long recordings.

The modules choose and process the recordings, name the files, write the tables and the exports,
remember which recordings are finished, and protect files that the user has corrected.
"""
