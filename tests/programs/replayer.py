"""`replayer.py FILE` prints what FILE, a dict, holds for each board of 10x10 on standard input."""

import sys

with open(sys.argv[1]) as file:
    outputs = eval(file.read())
lines = sys.stdin.readlines()
for at in range(0, len(lines), 11):
    print(end=outputs.get("".join(lines[at : at + 11]), ""))
