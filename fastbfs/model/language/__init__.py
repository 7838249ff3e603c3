"""Text for language models, and from them."""
