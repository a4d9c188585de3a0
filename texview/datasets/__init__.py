"""Image files, the layouts that sets come in, tiling, and the demo set."""
