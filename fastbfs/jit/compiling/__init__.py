"""All that needs numba itself. It is imported only when a kernel is not in the cache."""
