"""What another microscope and camera might have recorded of the same light."""

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.scaling import resized, scaled_shape
from wormsight.segment.tone import toned
from wormsight.simulate.noise import blurred, log_uniform, mottle
from wormsight.simulate.painting import Body


def photographed(
    rng: Generator,
    light: np.ndarray,
    bodies: list[Body],
    width: float,
    harshness: float,
    glows: bool,
    grain: float = 0.05,
) -> np.ndarray:
    """Toned. `grain` is the most noise, as a share of the background, that leaves the worms in view."""
    shape = light.shape
    image = light * np.exp(rng.uniform(0, 0.25) * harshness * mottle(rng, shape, rng.uniform(100, 300)))
    if rng.random() < 0.7 * harshness:
        image = blurred(image, log_uniform(rng, 0.3, 0.5 + 0.1 * width))
    if not glows and rng.random() < 0.15 * harshness:
        image += rng.uniform(0.3, 1.5) * (image - blurred(image, rng.uniform(1, 3)))
    on_worms = [image.reshape(-1)[body.pixels.index[body.pixels.depth > 0]] for body in bodies]
    palest = max((float(np.percentile(values, 80)) for values in on_worms if len(values)), default=0)
    if width > 7 and rng.random() < 0.22:  # a small worm, enlarged
        image = resized(image, scaled_shape(shape, rng.uniform(4, min(width, 12)) / width))
    survey = image[::6, ::6]
    typical = max(float(np.median(survey) if glows else np.percentile(survey, 80)), 1e-3)
    image = np.maximum(image / typical, 1e-3)
    noise = rng.standard_normal(image.shape, np.float32)
    if rng.random() < 0.3:  # of a colour camera, or of one that smooths
        noise = 2 * blurred(noise, 0.7)
    image += noise * (np.sqrt(image) if glows else 1) * (log_uniform(rng, 0.05, 1) * grain * harshness)
    if rng.random() < 0.2:  # overexposed, but not so far that a worm is lost
        level = np.percentile(image[::6, ::6], rng.uniform(97, 100) if glows else rng.uniform(20, 95))
        image = np.minimum(image, level if glows else max(level, 1.1 * palest / typical))
    if glows and rng.random() < 0.15:
        image = np.maximum(image, rng.uniform(0.9, 1.05))
    image = np.maximum(image, 1e-3) ** log_uniform(rng, 0.6, 1.5)
    if not glows and rng.random() < 0.06:  # shown inverted
        image = -image
    if rng.random() < 0.25 * harshness and (not glows or image.max() < 12):
        image = _as_jpeg(image, int(rng.integers(35, 90)))
    # The scene may be a corner of an image whose darkest and brightest things lie elsewhere.
    gain = log_uniform(rng, 0.2, 1.1) if rng.random() < 0.4 else 1.0
    return toned(resized(image.astype(np.float32), shape)) * gain + (1 - gain) * rng.random()


def _as_jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    levels = ((image - image.min()) * (255 / max(float(np.ptp(image)), 1e-6))).astype(np.uint8)
    stored = cv2.imencode(".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(stored, cv2.IMREAD_GRAYSCALE))
