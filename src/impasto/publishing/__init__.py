"""A static site of zoomable works, which shows what is photographed and what is invented."""
