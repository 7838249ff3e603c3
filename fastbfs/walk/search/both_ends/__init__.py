"""The searches that set out from both the start and home. Start with blocks.py, which they share."""
