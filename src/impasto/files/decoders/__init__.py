"""One module for each format that can be read. Each has `decode(file, limit)`, which gives a `Decoded`."""
