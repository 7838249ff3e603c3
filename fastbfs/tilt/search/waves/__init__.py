"""The search forward, for boards of every size. Start with states.py, and then read search.py."""
