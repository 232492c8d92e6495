"""The picture type, and OpenCV's settings. A camera node needs these, and not the readers of photos."""

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # rows × columns × BGR, or rows × columns where it is called grey

# Pictures are small and services run side by side, so OpenCV's thread pool only adds CPU time.
cv2.setNumThreads(1)
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # loading YuNet always warns, harmlessly


def encode_jpeg(picture: Picture, quality: int = 90) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
