"""Writes one of the benchmark scenes, and a table of its particles, as input for LAMMPS's fastest granular styles."""

import csv
import math
import statistics
from pathlib import Path
from typing import Any

Scene = dict[str, Any]
Row = dict[str, float]
DEFAULTS = {"density": 2500.0, "youngs_modulus": 1e7, "poisson_ratio": 0.3}


def read_particles(table: Path) -> list[Row]:
    with table.open() as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def data_file(scene: Scene, rows: list[Row]) -> str:
    density = {**DEFAULTS, **scene["materials"]["default"]}["density"]
    # In 2D the box needs some depth.
    low, high = [*scene["domain"]["min"], -0.5], [*scene["domain"]["max"], 0.5]
    lines = ["particles", "", f"{len(rows)} atoms", f"{len(scene['particles'])} atom types"]
    lines += [f"{low[k]} {high[k]} {axis}lo {axis}hi" for k, axis in enumerate("xyz")]
    lines += ["", "Atoms # sphere", ""]
    lines += [
        f"{i} {int(r['group']) + 1} {2 * r['radius']} {density} {r['x']} {r['y']} {r['z']}"
        for i, r in enumerate(rows, 1)
    ]
    lines += ["", "Velocities", ""]
    lines += [f"{i} {r['vx']} {r['vy']} {r['vz']} {r['wx']} {r['wy']} {r['wz']}" for i, r in enumerate(rows, 1)]
    return "\n".join(lines) + "\n"


def contact_law(scene: Scene, radius: float, against_wall: bool) -> str:
    """LAMMPS takes a damping rate, so the restitution agrees for a particle of the mean size."""
    material = {**DEFAULTS, **scene["materials"]["default"]}
    contact = scene.get("contact", {})
    mass = material["density"] * 4 / 3 * math.pi * radius**3 / (1 if against_wall else 2)
    log = math.log(material["restitution"])
    ratio = -log / math.hypot(log, math.pi)
    ending = f"NULL {material['friction']} {contact.get('tangential_damping', 1)}"
    if contact.get("model") == "linear":
        return f"hooke/history {contact['stiffness']} NULL {2 * ratio * math.sqrt(contact['stiffness'] / mass)} {ending}"
    youngs, poisson = material["youngs_modulus"], material["poisson_ratio"]
    normal, tangential = 2 * youngs / (3 * (1 - poisson**2)), 2 * youngs / ((2 - poisson) * (1 + poisson))
    # Its Hertz damping grows with the contact's radius, and is matched where that is a twentieth of the particle's.
    width = radius / 20
    return f"hertz/history {normal} {tangential} {2 * ratio * math.sqrt(1.25 * normal / (mass * width))} {ending}"


def boundaries(scene: Scene, law: str) -> list[str]:
    """Walls, a terrain that is a plane falling along x, and fixed spheres."""
    domain, lines = scene["domain"], []
    for axis, low, high in zip("xyz", domain["min"], domain["max"], strict=False):
        if axis not in domain.get("sides", {}):
            lines.append(f"fix {axis}walls moving wall/gran {law} {axis}plane {low} {high}")
    regions = [
        f"sphere {' '.join(map(str, thing['position']))} {thing['shape']['radius']} side out"
        for thing in scene.get("objects", [])
    ]
    if "terrain" in scene:
        heights = scene["terrain"]["heights"][0]
        regions.append(f"plane 0 0 {heights[0]} {(heights[0] - heights[-1]) / scene['terrain']['size'][0]} 0 1")
    for k, region in enumerate(regions):
        lines += [f"region solid{k} {region}", f"fix solid{k} moving wall/gran/region {law} region solid{k}"]
    return lines


def script(scene: Scene, rows: list[Row], skin: float) -> str:
    """It prints the first group's kinetic energy and the height of its centre of mass. `skin` is in radii."""
    dimensions = scene.get("dimensions", 3)
    radius = statistics.fmean(row["radius"] for row in rows)
    sides = scene["domain"].get("sides", {})
    kinds = ["p" if sides.get(axis) == "periodic" or k >= dimensions else "f" for k, axis in enumerate("xyz")]
    gravity = [*scene.get("gravity", [0] * (dimensions - 1) + [-9.81]), 0][:3]
    lines = [
        "units si",
        f"dimension {dimensions}",
        "atom_style sphere",
        "newton off",
        "comm_modify vel yes",
        f"boundary {' '.join(kinds)}",
        # Splitting across the slope and the fall keeps the ranks equally loaded.
        f"processors {'* 1 1' if dimensions == 2 else '1 * 1'}",
        "read_data particles.data",
        f"pair_style gran/{contact_law(scene, radius, against_wall=False)}",
        "pair_coeff * *",
        f"neighbor {skin * radius} bin",
        "neigh_modify delay 0",
        f"timestep {scene['dt'] / scene['substeps']}",
        "group moving type 1",
        f"fix pull moving gravity {math.hypot(*gravity)} vector {' '.join(map(str, gravity))}",
        "fix move moving nve/sphere",
        *boundaries(scene, contact_law(scene, radius, against_wall=True)),
    ]
    if len(scene["particles"]) > 1:
        lines += ["group base type 2", "neigh_modify exclude group base base", "fix hold base freeze"]
    if dimensions == 2:
        lines.append("fix plane all enforce2d")
    lines += [
        "compute energy moving ke",
        "compute center moving com",
        f"thermo_style custom c_energy c_center[{dimensions}]",
        f"run {scene['steps'] * scene['substeps']}",
    ]
    return "\n".join(lines) + "\n"
