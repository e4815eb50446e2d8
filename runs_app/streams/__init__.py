"""Following a session live. The events table is the record; hints only say when to look, or save the look."""
