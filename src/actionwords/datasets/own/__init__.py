"""Reading a user's own videos and labels, from a folder for each class or from tables.

The modules recognise the tables' columns, gather each video's labels or timed events, and find the
subject or scene that each video shows.
"""
