import numpy as np
import pytest
from helpers import painting, save

LEVELS = {"impasto": 200, "rival": 120, "=cmd<b>": 40}


@pytest.fixture
def folders(here):
    """Each method's results have a brightness of their own, and a format and notes that would betray it."""
    for (method, level), suffix in zip(LEVELS.items(), ("png", "tif", "jpg"), strict=True):
        for picture in ("irises", "room/harbour"):
            pixels = np.tile(painting(), (3, 3, 1)) // 8 + level
            options = {"quality": 98} if suffix == "jpg" else {"description": method}
            save(here / method / f"{picture}.{suffix}", pixels, dpi=(level, level), **options)
    return list(LEVELS)
