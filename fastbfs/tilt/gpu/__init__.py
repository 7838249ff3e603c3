"""Small boards on a GPU."""
