"""The blind preference test that both papers used."""
