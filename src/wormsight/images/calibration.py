"""Which recorded pixel sizes are a microscope's calibration, and what they are in micrometres."""

import math

_MICROMETRES = {
    "nm": 1e-3,
    "nanometer": 1e-3,
    "um": 1.0,
    "µm": 1.0,  # the micro sign
    "μm": 1.0,  # the Greek letter
    "\\u00b5m": 1.0,  # as ImageJ writes it
    "micron": 1.0,
    "micrometer": 1.0,
    "micrometre": 1.0,
    "mm": 1e3,
    "millimeter": 1e3,
    "cm": 1e4,
    "centimeter": 1e4,
    "m": 1e6,
}
_PRINTER_DPI = (72, 96, 120, 144, 150, 180, 200, 240, 300, 350, 400, 600, 1200)

PixelSize = tuple[float, float]  # micrometres along x and y


def calibration(x: float | str | None, y: float | str | None, unit: str | None) -> PixelSize | None:
    """None for a missing size, one in inches or pixels, and a printer's dpi that was converted to metric."""
    factor = _MICROMETRES.get(str(unit).strip().lower().removesuffix("s"))
    if factor is None or not x:
        return None
    width, height = float(x) * factor, float(y or x) * factor
    if not 0 < width < math.inf or any(
        math.isclose(25400 / width, dpi, rel_tol=2e-3) for dpi in _PRINTER_DPI
    ):
        return None
    return width, height
