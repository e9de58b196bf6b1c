import numpy
from PIL import Image

try:
    import cv2
except ImportError:
    cv2 = None
