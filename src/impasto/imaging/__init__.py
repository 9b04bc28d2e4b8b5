"""Pixels and files: reading, colour, resampling and streamed writing."""
