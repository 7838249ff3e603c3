"""A batch program: `batch_solver.py PROBLEM [BUG]`. With a first line of one number, that is the count."""

import sys


def answers(text, answer_one, bug=""):
    lines = text.splitlines()
    at, number = int(len(lines[0].split()) == 1) if lines else 0, 0
    while at < len(lines):
        rows = int(lines[at].split()[0])
        answer = answer_one("\n".join(lines[at : at + rows + 1]))
        at, number = at + rows + 1, number + 1
        if bug == "stamp" and number % 256 == 0:  # a stamp of one byte is 0 again, so every state looks seen
            answer = "-1"
        if bug == "queue" and number > 80 and int(answer.split()[0]) > 6:  # its tail is never set back
            raise IndexError("the queue is full")
        yield answer


if __name__ == "__main__":
    import tilt_solver
    import walk_solver

    problem = int(sys.argv[1])
    solver = walk_solver if problem == 27453 else tilt_solver
    for line in answers(sys.stdin.read(), lambda one: solver.answer(one, problem), *sys.argv[2:]):
        print(line)
