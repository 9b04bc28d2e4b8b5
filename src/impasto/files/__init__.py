"""Reading and writing image files: formats, colour, metadata and tile sets."""
