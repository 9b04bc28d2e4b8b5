"""From a plan to pixels: blocks, strips, threads and clusters. Nothing here knows any method."""
