"""From annotated Python functions to cached machine code, with bit and vector primitives."""
