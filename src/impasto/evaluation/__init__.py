"""Image quality measures and comparison reports."""
