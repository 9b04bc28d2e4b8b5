"""Array maths on pictures and their regions. Nothing here knows of files."""
