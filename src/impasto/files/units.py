"""Units of length, as people write them."""

MM_PER_INCH = 25.4

PER_INCH = {"mm": MM_PER_INCH, "m": 0.0254}
PER_INCH |= dict.fromkeys(("cm", "centimetres", "centimeters"), 2.54)
PER_INCH |= dict.fromkeys(("in", "inch", "inches", '"', "″", "”"), 1)
