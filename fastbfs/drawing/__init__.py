"""Pictures, and painting them as SVG, PNG or GIF."""
