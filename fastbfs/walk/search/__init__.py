"""The kernels that search grids."""
