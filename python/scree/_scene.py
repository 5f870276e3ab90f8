"""Devices, scenes and whole runs."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _native
from ._errors import InputError, warn
from ._json import to_json


class Device:
    """An open Vulkan device, which any number of simulations and threads may share."""

    def __init__(self, name: str | int | None = None) -> None:
        """Opens a device by part of its name or its index in `scree devices`, or else the best one."""
        self._native = _native.Device(None if name is None else str(name))
        warn(self._native.warnings)

    @property
    def name(self) -> str:
        """As its driver gives it."""
        return self._native.name

    def __repr__(self) -> str:
        return f"<scree.Device {self.name!r}>"


@functools.cache
def shared_device(name: str | int | None) -> Device:
    """It stays open, since opening it takes longer than many a simulation."""
    return Device(name)


def open_device(device: Device | str | int | None) -> _native.Device:
    return (device if isinstance(device, Device) else shared_device(device))._native


class Outcome(NamedTuple):
    """What came of `Scene.run`."""

    report: dict[str, Any]
    """What report.json holds."""
    failures: list[str]
    """A sentence for each of the scene's expectations that failed."""


class Scene:
    """A checked scene, with its files read and everything placed. It never changes, so simulations may share it."""

    def __init__(self, document: Mapping[str, Any], name: str = "scene", folder: str | os.PathLike[str] = ".") -> None:
        """Takes the keys of a scene file, with arrays allowed for lists. The files that it names are in `folder`."""
        if not isinstance(document, Mapping):
            raise InputError(f"a scene is a dict, not a {type(document).__name__}. Scene.load reads one from a file")
        self.__setstate__(("from_json", to_json(document, f'scene "{name}"'), name, folder))
        warn(self.warnings)

    @classmethod
    def load(cls, file: str | os.PathLike[str], set: Mapping[str, Any] | None = None) -> Scene:
        """Reads a scene file. `set` replaces values by their paths, as `--set` does."""
        if not isinstance(set or {}, Mapping):
            raise TypeError('set is a dict of values by their paths, such as {"steps": 5}')
        settings = [f"{path}={to_json(value, f'{file}, set', path)}" for path, value in (set or {}).items()]
        scene = cls.__new__(cls)
        scene.__setstate__(("load", file, settings))
        warn(scene.warnings)
        return scene

    def __setstate__(self, source: tuple[Any, ...]) -> None:
        """A pickle holds the call that made the scene, so another process reads the scene's files again."""
        maker, *arguments = self._source = source
        self._native: _native.Scene = getattr(_native.Scene, maker)(*arguments)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._source

    @property
    def name(self) -> str:
        """The file's stem, or the name that it was given."""
        return self._native.name

    @property
    def dimensions(self) -> int:
        """2 or 3."""
        return self._native.dimensions

    @property
    def dt(self) -> float:
        """The length of a step, in s."""
        return self._native.dt

    @property
    def steps(self) -> int:
        """How many steps the scene asks for. A simulation may take more."""
        return self._native.steps

    @property
    def substeps(self) -> int:
        """How many substeps the particles take in a step."""
        return self._native.substeps

    @property
    def groups(self) -> list[str]:
        """The names of the particle groups. A particle's `group` is an index into this list."""
        return self._native.groups

    @property
    def warnings(self) -> list[str]:
        """Things in the scene that are allowed but probably not meant."""
        return self._native.warnings

    def run(self, folder: str | os.PathLike[str], device: Device | str | int | None = None) -> Outcome:
        """Does what `scree run --no-frames --out FOLDER` does. Ctrl-C leaves a checkpoint there, as it does for that."""
        failures, warnings = self._native.run(open_device(device), folder)
        warn(message for message in warnings if message not in self.warnings)
        with open(os.path.join(folder, "report.json"), encoding="utf-8") as report:
            return Outcome(json.load(report), failures)

    def __repr__(self) -> str:
        return f"<scree.Scene {self.name!r}>"
