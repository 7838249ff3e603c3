"""The searches backward from the wins, which solve every start of a layout at once."""
