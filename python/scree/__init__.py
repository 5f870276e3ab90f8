"""Scree, a terminal lab for collisions: particles on a Vulkan compute grid, with objects on a heightmap.

    simulation = scree.Simulation(scree.Scene.load("silo.json"))
    simulation.step(100)
    simulation.set("gravity", [0, 0, -1.62])
    heights = simulation.particles["position"][:, 2]

The results have the same bytes as those of the `scree` command.
"""

from ._errors import Error, InputError, RunError, SceneWarning
from ._native import VERSION
from ._scene import Device, Outcome, Scene
from ._simulation import Hit, Simulation

__all__ = ["Device", "Error", "Hit", "InputError", "Outcome", "RunError", "Scene", "SceneWarning", "Simulation"]
__version__ = VERSION
