"""The search for mazes and corridors. Start with exits.py."""
