"""What both puzzles use. Nothing here knows either of them."""
