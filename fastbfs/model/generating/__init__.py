"""What both puzzles' generators share."""
