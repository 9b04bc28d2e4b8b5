"""Texture hallucination (Zhang et al., ECCV 2020) at run time: match, transfer, fuse, project."""
