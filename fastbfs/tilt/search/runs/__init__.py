"""Searching a small board on the numbers of its runs, with no set of seen states. rules.py has the idea.

narrow.py        up to ten tilts, in vectors of 32 bytes
wide.py          the same in vectors of 64, with the tables of wide_tables.py
backward.py      more tilts than that, after wide.py
"""
