"""The kernels that tilt and search boards."""
