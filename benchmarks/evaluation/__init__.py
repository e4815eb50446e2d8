"""An evaluation, against the same runs sent by hand."""
