"""Summarising detected or annotated bouts by subject, condition and time.

A bout is one occurrence of an action, with its start and end. The modules `detected` and
`annotated` read bouts as `Recording`s, `sessions` joins those, and `measures` makes the tables.
"""
