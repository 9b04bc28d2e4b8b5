"""OpenCV, whose import would otherwise change the library path of every process that the host starts."""

from impasto.environment import kept_environment

with kept_environment():
    import cv2

__all__ = ["cv2"]
