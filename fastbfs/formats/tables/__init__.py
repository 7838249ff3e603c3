"""Puzzles and other columns from tables: a row is exactly one puzzle."""
