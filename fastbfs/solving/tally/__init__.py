"""`tally`: counting the answers of many generated puzzles."""
