"""Solving large batches: engines, streams of text, tallies and data sets."""
