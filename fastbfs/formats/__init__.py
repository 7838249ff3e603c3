"""Puzzles from text and from Parquet."""
