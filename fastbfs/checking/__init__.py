"""Comparing against the reference: `verify`, `stress`, and the one judge that `bench` uses too."""
