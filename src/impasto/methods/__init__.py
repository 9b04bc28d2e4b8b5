"""The ways to enlarge a picture."""
