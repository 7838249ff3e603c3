"""Making grids: by shape, by answer, and to defeat wrong programs."""
