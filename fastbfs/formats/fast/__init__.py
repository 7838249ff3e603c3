"""Reading text with kernels, as far as they can be sure to agree with the forgiving reader."""
