"""What another microscope and camera might have recorded of the same light."""

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.scaling import resized, scaled_shape
from wormsight.segment.tone import toned
from wormsight.simulate.ground import in_relief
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
    if rng.random() < 0.12 * harshness + 0.03:  # parts of the worms move, or lie out of focus
        share = np.clip(0.3 + 0.5 * mottle(rng, shape, width * rng.uniform(4, 10)), 0, 1)
        image += share * (blurred(image, width * rng.uniform(0.12, 0.35)) - image)
    on_worms = [image.reshape(-1)[body.pixels.index[body.pixels.depth > 0]] for body in bodies]
    palest = max((float(np.percentile(values, 80)) for values in on_worms if len(values)), default=0)
    contrast = _contrast(image, bodies, width) if rng.random() < 0.2 else 0
    thinnest = min((body.width for body in bodies), default=width)
    if thinnest > 5 and rng.random() < 0.27:  # small worms, enlarged
        image = resized(image, scaled_shape(shape, rng.uniform(3, min(thinnest, 12)) / thinnest))
    survey = image[::6, ::6]
    typical = max(float(np.median(survey) if glows else np.percentile(survey, 80)), 1e-3)
    image = np.maximum(image / typical, 1e-3)
    noise = rng.standard_normal(image.shape, np.float32)
    if rng.random() < 0.3:  # of a colour camera, or of one that smooths
        noise = 2 * blurred(noise, 0.7)
    image += noise * (np.sqrt(image) if glows else 1) * (log_uniform(rng, 0.05, 1) * grain * harshness)
    # Faint worms: the eye pools their pixels, so the more there are, the more noise they bear.
    bearable = contrast / typical * min(thinnest * len(image) / shape[0] / 16, 0.7)
    image += noise * (min(bearable, 0.25) * rng.uniform(0.3, 1))
    if rng.random() < 0.2 * harshness + 0.04:  # sharpened, as video cameras do, often along the rows alone
        smoothed = blurred(image, rng.uniform(0.8, 3)) if rng.random() < 0.7 else cv2.blur(image, (5, 1))
        image += rng.uniform(0.3, 1.8) * (image - smoothed)
    if rng.random() < 0.2:  # overexposed, but not so far that a worm is lost
        level = np.percentile(image[::6, ::6], rng.uniform(97, 100) if glows else rng.uniform(20, 95))
        image = np.minimum(image, level if glows else max(level, 1.1 * palest / typical))
    if glows and rng.random() < 0.15:
        image = np.maximum(image, rng.uniform(0.9, 1.05))
    image = np.maximum(image, 1e-3) ** log_uniform(rng, 0.6, 1.5)
    if not glows and rng.random() < 0.09:  # shown inverted, or in dark-field
        image = -image
    if rng.random() < 0.25 * harshness + 0.05 and (not glows or image.max() < 12):
        image = _as_jpeg(image, int(rng.integers(20, 90)))
    if rng.random() < 0.12:  # the light falls off, as towards the wall of a well
        falloff = np.clip(mottle(rng, image.shape, len(image) * rng.uniform(0.5, 1.2)), 0, 1.5)
        image = (image - min(float(image.min()), 0)) * np.exp(-rng.uniform(0.4, 1.6) * falloff)
    # The scene may be a corner of an image whose darkest and brightest things lie elsewhere.
    gain = log_uniform(rng, 0.1, 1.1) if rng.random() < 0.45 else 1.0
    return toned(resized(image.astype(np.float32), shape)) * gain + (1 - gain) * rng.random()


def in_oblique_light(rng: Generator, light: np.ndarray, width: float) -> np.ndarray:
    """Bright-field as a tilted mirror shows it: what was dark becomes a ridge, lit from one side."""
    density = np.log(np.maximum(light, 0.1 * np.median(light[::8, ::8])))
    reach = 0.5 + width * rng.uniform(0.04, 0.16)
    slope = in_relief(blurred(density, reach), np.exp(7j * rng.random()), 2.5 * reach)
    return np.exp(rng.uniform(0.4, 1) * (slope + rng.uniform(0.05, 0.5) * density))


def _contrast(image: np.ndarray, bodies: list[Body], width: float) -> float:
    """By how much one of the fainter worms differs from its surroundings."""
    detail = np.abs(image - blurred(image, 1.5 * width)).reshape(-1)
    each = [detail[body.pixels.index[body.pixels.depth > 0]] for body in bodies]
    return float(np.percentile([values.mean() for values in each if len(values)] or [0], 15))


def _as_jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    levels = ((image - image.min()) * (255 / max(float(np.ptp(image)), 1e-6))).astype(np.uint8)
    stored = cv2.imencode(".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(stored, cv2.IMREAD_GRAYSCALE))
