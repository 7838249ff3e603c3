"""What every puzzle is made of: its syntax, one puzzle, a batch, moves, options and random numbers."""
