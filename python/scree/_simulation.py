"""A scene in motion."""

from __future__ import annotations

import functools
import json
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn, TypedDict, overload

from . import _native
from ._errors import InputError, warn
from ._json import to_json
from ._scene import Device, Scene, open_device

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

# Each holds its own images on the device.
MAX_KEPT_CAMERAS = 8
# Ctrl-C is noticed between two batches.
RAYS_PER_BATCH = 10_000
NOT_GIVEN = object()


class Hit(TypedDict):
    """What a ray meets first, as `scree query` prints it."""

    name: str
    distance: float
    point: list[float]
    normal: list[float]


class Simulation:
    """A scene in motion. Reading from it never changes its result, and other threads run while it works."""

    def __init__(self, scene: Scene, device: Device | str | int | None = None) -> None:
        """Puts a scene on a device, which is by default the best one, at step 0."""
        if not isinstance(scene, Scene):
            raise InputError(f"a simulation needs a Scene, not a {type(scene).__name__}. Use scree.Scene or Scene.load")
        self._scene = scene
        self._native = _native.Simulation(open_device(device), scene._native)
        self._events: list[dict[str, Any]] = []
        self._camera = functools.lru_cache(MAX_KEPT_CAMERAS)(functools.partial(_native.Camera, self._native))
        self._caster: _native.RayCaster | None = None
        self._is_caster_current = False
        self._columns: dict[str, NDArray[Any]] | None = None

    @property
    def scene(self) -> Scene:
        """The scene that it started from."""
        return self._scene

    @property
    def steps_taken(self) -> int:
        return self._native.steps_taken()

    @property
    def time(self) -> float:
        """In s."""
        return self._native.time()

    def step(self, count: int = 1) -> None:
        """Takes steps, also past the scene's `steps`. After Ctrl-C it stands at the end of a step, and can go on."""
        if not 0 <= operator.index(count) < 2**64:
            raise InputError(f"the count of steps is {count}, but must be 0 or more, and fit in 64 bits")
        try:
            self._native.step(count)
        finally:
            self._forget_readings()
        warn(self._native.take_warnings())

    @overload
    def set(self, path: str, value: Any, /) -> None: ...
    @overload
    def set(self, values: Mapping[str, Any], /) -> None: ...
    def set(self, path: str | Mapping[str, Any], value: Any = NOT_GIVEN, /) -> None:
        """Sets what a scene's `changes` can set, from now on. None removes a key. If it fails, nothing has changed.

        A dict sets several values as one change, so that they need only be valid together.
        """
        if isinstance(path, Mapping) == (value is not NOT_GIVEN):
            raise TypeError("set takes a path and a value, or one dict of values by their paths")
        values = path if isinstance(path, Mapping) else {path: value}
        place = f'scene "{self._scene.name}", set'
        self._native.set([(path, to_json(value, place, path)) for path, value in values.items()])
        self._forget_readings()
        warn(self._native.take_warnings())

    def sample(self) -> dict[str, Any]:
        """The figures that a report's sample of this step would hold. They are summed on the device, so this is quick."""
        sample: dict[str, Any] = json.loads(self._native.sample())
        warn(self._native.take_warnings())
        return sample

    @property
    def events(self) -> list[dict[str, Any]]:
        """Every event so far, as a report lists them."""
        known = len(self._events)
        self._events[known:] = json.loads(self._native.events(known))
        return list(self._events)

    @property
    def particles(self) -> dict[str, NDArray[Any]]:
        """Read-only columns with a row for each particle that is there, by ascending id.

        They are `id`, `group`, `position`, `velocity`, `spin`, `radius`, `mass` and `load`, with `quaternion` in a scene
        with clumps and `fragment` in one with bonds. They are read back once for each step, and later steps leave them.
        """
        from ._arrays import column

        if self._columns is None:
            read = self._native.particles()
            self._columns = {name: column(name, data, self._scene.dimensions) for name, data in read.items()}
        return dict(self._columns)

    def frame(self, camera: str | None = None, size: tuple[int, int] | None = None) -> NDArray[np.uint8]:
        """The pixels that `scree run` would draw now: rows from the top, of RGB, or of RGBA on a transparent background.

        `camera` is as for `--camera`, and `size` is a width and a height. The defaults are the scene's.
        """
        from ._arrays import picture

        if not (camera is None or isinstance(camera, str)):
            raise TypeError("camera is the name of one in the scene's `render`, or of a built-in one. Give size by its key")
        if size is not None and min(size) < 0:
            raise InputError(f"the size is {size}, but must be a width and a height in pixels")
        return picture(*self._camera(camera, None if size is None else tuple(size)).draw(self._native))

    def cast_ray(self, origin: ArrayLike, direction: ArrayLike) -> Hit | None:
        """What a ray meets first among the objects, the terrain and the walls, or None. It passes through particles."""
        hits = self.cast_rays(origin, direction)
        if len(hits) != 1:
            raise InputError(f"cast_ray takes one ray, not {len(hits)}. Use cast_rays")
        return hits[0]

    def cast_rays(self, origins: ArrayLike, directions: ArrayLike) -> list[Hit | None]:
        """The same for a row of each array. A single origin or direction serves every ray."""
        from ._arrays import rays

        n = self._scene.dimensions
        all_rays = rays(origins, directions, n)
        caster = self._current_caster()
        batches = (all_rays[first : first + RAYS_PER_BATCH] for first in range(0, len(all_rays), RAYS_PER_BATCH))
        hits = (hit for batch in batches for hit in caster.cast(batch.tolist()))
        return [hit and Hit(name=hit[0], distance=hit[1], point=hit[2][:n], normal=hit[3][:n]) for hit in hits]

    def __repr__(self) -> str:
        return f"<scree.Simulation of {self._scene.name!r} at step {self.steps_taken}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a simulation cannot be copied. Start another from its scene, and make the same calls on that")

    def _current_caster(self) -> _native.RayCaster:
        if self._caster is None:
            self._caster = _native.RayCaster(self._scene._native)
        if not self._is_caster_current:
            self._caster.update(self._native)
            self._is_caster_current = True
        return self._caster

    def _forget_readings(self) -> None:
        self._columns = None
        self._is_caster_current = False
