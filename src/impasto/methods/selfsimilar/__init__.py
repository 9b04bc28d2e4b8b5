"""High-frequency transfer and epitomic super-resolution (Yang et al., AAAI 2016), from the picture alone."""
