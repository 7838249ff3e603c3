"""`stress`: finding and shrinking an input that a solver gets wrong."""
