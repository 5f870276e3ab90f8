"""The compiled part's bytes as NumPy arrays, and back. It is imported late, so that the command starts without NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

INTEGER_COLUMNS = ("id", "group", "fragment")


def column(name: str, data: bytes, dimensions: int) -> NDArray[Any]:
    """As in a report, a 2D vector has two numbers and a 2D spin has one. Writing to it would move nothing, so it fails."""
    numbers = np.frombuffer(data, np.uint32 if name in INTEGER_COLUMNS else np.float64)
    if name in ("position", "velocity"):
        return numbers.reshape(-1, 3)[:, :dimensions]
    if name == "spin":
        return numbers.reshape(-1, 3) if dimensions == 3 else numbers[2::3]
    if name == "quaternion":
        return numbers.reshape(-1, 4)
    return numbers


def picture(pixels: bytes, shape: list[int]) -> NDArray[np.uint8]:
    """It is a copy, so that it can be drawn on."""
    return np.frombuffer(pixels, np.uint8).reshape(shape).copy()


def rays(origins: ArrayLike, directions: ArrayLike, dimensions: int) -> NDArray[np.float64]:
    """Each ray's origin and direction in 3D. A single origin or direction serves every ray."""
    ends = [np.atleast_2d(np.asarray(vectors, np.float64)) for vectors in (origins, directions)]
    counts = {len(vectors) for vectors in ends} - {1}
    if len(counts) > 1 or any(vectors.shape[1:] != (dimensions,) for vectors in ends):
        raise InputError(
            f"the origins have the shape {np.shape(origins)} and the directions {np.shape(directions)}. "
            f"Each must be ({dimensions},), or (N, {dimensions}) for N rays"
        )
    both = np.stack(np.broadcast_arrays(*ends), axis=1)
    for row in np.flatnonzero(~(np.isfinite(both).all(axis=(1, 2)) & both[:, 1].any(axis=1)))[:1]:
        raise InputError(f"ray {row} is {both[row].tolist()}, but needs finite numbers and a direction that is not 0")
    return np.pad(both, [(0, 0), (0, 0), (0, 3 - dimensions)])
