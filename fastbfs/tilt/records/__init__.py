"""The searches for the hardest boards."""
