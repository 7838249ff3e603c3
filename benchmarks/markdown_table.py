def table(heading, rows, text_columns=2):
    lines = [heading, ["---"] * text_columns + ["---:"] * (len(heading) - text_columns), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
