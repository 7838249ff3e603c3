"""Checking kernels and stored answers against the reference."""
