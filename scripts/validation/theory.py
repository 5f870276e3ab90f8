"""Formulas and fits that several cases share."""

import math
from statistics import linear_regression

from .lab import Json
from .plot import Points

GRAVITY = 9.81


def sphere_volume(radius: float) -> float:
    return 4 / 3 * math.pi * radius**3


def hertz_peak_overlap(material: Json, radius: float, closing_speed: float) -> float:
    """Of two equal spheres that meet head-on."""
    mass = material["density"] * sphere_volume(radius) / 2
    modulus = material["youngs_modulus"] / (2 * (1 - material["poisson_ratio"] ** 2))
    return math.pow(15 * mass * closing_speed**2 / (16 * modulus * math.sqrt(radius / 2)), 0.4)


def slope(points: Points) -> float:
    return linear_regression([x for x, _ in points], [y for _, y in points]).slope


def exponent(points: Points) -> float:
    """Of the power law that fits best."""
    return slope([(math.log(x), math.log(y)) for x, y in points])


def spaced(low: float, high: float) -> list[float]:
    """Enough values from `low` to `high` to draw a curve."""
    return [low + (high - low) * n / 40 for n in range(41)]
