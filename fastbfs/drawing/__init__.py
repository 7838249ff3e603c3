"""Pictures of puzzles, as text, SVG, PNG, GIF or arrays; and what all charts share."""
