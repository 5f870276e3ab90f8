"""Python's values as the JSON that a scene is made of."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping

from ._errors import InputError


def to_json(value: object, place: str, path: str = "") -> str:
    """An error starts with `place`, and names the key below `path` that is to blame."""
    return json.dumps(plain(value, place, path), separators=(",", ":"), ensure_ascii=False)


def plain(value: object, place: str, path: str) -> object:
    """The value without NumPy's arrays and numbers, paths, and mappings other than dicts."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    prefix = f"{path}." if path else ""
    if isinstance(value, Mapping):
        return {key: plain(item, place, f"{prefix}{key}") for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item, place, f"{prefix}{index}") for index, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{place}: {path}: is {value}, but must be a finite number")
    if not (value is None or isinstance(value, (str, int, float))):
        kind = type(value).__name__
        raise InputError(f"{place}: {path}: is a {kind}. Use a number, a string, a list, an array or a dict")
    return value
