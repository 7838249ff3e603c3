"""Judging other people's programs: `check` and `stress`."""
