"""The search for open ground, by Hadlock's algorithm. Start with search.py."""
