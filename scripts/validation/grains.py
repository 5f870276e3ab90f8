"""Cases of clumps, bonds and adhesion."""

import math
from itertools import pairwise

from .lab import Check, Json, Lab, Result, Run
from .plot import Plot, Points, Series
from .theory import GRAVITY, spaced, sphere_volume

# Of two touching spheres, in their mass times the square of one's radius.
DIMER_INERTIA_ACROSS = 1.4
DIMER_INERTIA_ALONG = 0.4
SPHERE_PACKING = 0.639
DENSEST_DIMER_PACKING = 0.707


def tilted_dimer(lab: Lab) -> Result:
    dimer, restitution = lab.scene["particles"][0], lab.material["restitution"]
    radius, speed = dimer["shape"]["spheres"][0][3], -dimer["velocity"][2]

    def rebound(tilt: float) -> float:
        return float((1 + restitution) / (1 + math.cos(math.radians(tilt)) ** 2 / DIMER_INERTIA_ACROSS) - 1)

    dots, of_contacts = [], []
    for tilt in 0.0, 15.0, 30.0, 45.0, 60.0, 75.0, 90.0:
        height = radius * (1.01 + math.sin(math.radians(tilt)))
        end = lab.run({"particles.dimer.rotation.1": tilt, "particles.dimer.positions.0.2": height}).final("dimer")
        dots.append((tilt, end["mean_velocity"][2] / speed))
        of_contacts.append(dots[-1][1] - end["mean_spin"][1] * radius * math.cos(math.radians(tilt)) / speed)
    worst = max(abs(found - rebound(tilt)) for tilt, found in dots[1:])
    checks = [
        Check("centre's rebound / speed: largest error at 6 tilts", worst, 0, 0.01),
        Check("restitution, worst of 7 with a flat landing", max(of_contacts, key=lambda e: abs(e - restitution)), restitution, 0.01),
    ]
    series = [Series("Scree", dots=dots), Series("One sphere lands", line=[(tilt, rebound(tilt)) for tilt in spaced(0, 90)])]
    return Result(checks, Plot("tilt, degrees", "centre's rebound / speed", series))


def own_axis(grain: dict[str, float], axis: int) -> list[float]:
    """Where a clump's own x or y points."""
    x, y, z, w = (grain[key] for key in ("qx", "qy", "qz", "qw"))
    if axis == 0:
        return [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)]
    return [2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)]


def free_precession(lab: Lab) -> Result:
    along, across, _ = lab.scene["particles"][0]["spin"]
    momentum = [DIMER_INERTIA_ALONG * along, DIMER_INERTIA_ACROSS * across]
    rate, sine = math.hypot(*momentum) / DIMER_INERTIA_ACROSS, momentum[1] / math.hypot(*momentum)
    run = lab.run(export=True)
    times = [sample["time"] for sample in run.report["samples"]]
    dimers, pebbles = zip(*(run.particles(time) for time in times), strict=True)

    def height(time: float) -> float:
        return float(-sine * math.sin(rate * time))

    dots = [(time, own_axis(dimer, 0)[2]) for time, dimer in zip(times, dimers, strict=True)]
    flips = sum(a * b < 0 for a, b in pairwise(own_axis(pebble, 1)[1] for pebble in pebbles))
    energies = [energy for _, energy in run.series("pebble", lambda group: group["rotational_energy"])]
    checks = [
        Check("dimer's axis: largest error in 5 turns", max(abs(z - height(time)) for time, z in dots), 0, 0.001),
        Check("pebble flips over", min(flips, 1), 1, 0),
        Check("pebble's energy: largest change, as a share", max(energies) / min(energies) - 1, 0, 0.001),
    ]
    shown = 2 * math.tau / rate
    series = [
        Series("Scree", dots=[dot for dot in dots if dot[0] <= shown]),
        Series("Euler", line=[(time, height(time)) for time in spaced(0, shown)]),
    ]
    return Result(checks, Plot("time, s", "z of the dimer's axis", series))


def dimer_packing(lab: Lab) -> Result:
    width, depth, _ = lab.scene["domain"]["max"]
    radius = lab.scene["particles"][0]["radius"]

    def solid_fraction(length: float) -> float:
        grains = lab.run({"particles.bed.shape.length": length}, export=True).particles()
        heights = [grain["z"] for grain in grains if grain["group"] == 0]
        low, high = min(heights) + 5 * radius, max(heights) - 5 * radius
        # A window with soft edges keeps the layers of the bed from showing.
        weights = (math.sin(math.pi * (z - low) / (high - low)) ** 2 for z in heights if low < z < high)
        return float(2 * sum(weights) * sphere_volume(radius) / (width * depth * (high - low)))

    dots: Points = [(length, solid_fraction(length)) for length in (1.01, 1.2, 1.4, 1.7, 2.0)]
    best_length, densest = max(dots, key=lambda dot: dot[1])
    checks = [
        Check("solid fraction at a length of 1.01 diameters", dots[0][1], SPHERE_PACKING, 0.015),
        Check("greatest solid fraction", densest, DENSEST_DIMER_PACKING, 0.015),
        Check("length at which it is greatest, diameters", best_length, 1.4, 0.1),
    ]
    published = [(1.0, SPHERE_PACKING), (1.4, DENSEST_DIMER_PACKING)]
    return Result(checks, Plot("length, diameters", "solid fraction", [Series("Scree", dots=dots), Series("Published", dots=published)]))


def cantilever(lab: Lab) -> Result:
    beam = lab.scene["particles"][1]
    radius, places = beam["radius"], [x for x, _, _ in beam["positions"]]
    weight = GRAVITY * lab.material["density"] * sphere_volume(radius)
    second_moment = math.pi * radius**4 / 4
    rigidity = lab.material["youngs_modulus"] * second_moment

    def sag(x: float) -> float:
        return float(sum(weight * min(x, a) ** 2 * (3 * max(x, a) - min(x, a)) / (6 * rigidity) for a in places))

    def breaks(share: float) -> int:
        stress = weight * sum(places) * radius / second_moment
        return int(lab.run({"bonds.root.tensile_strength": share * stress}).report["final"]["bonds"]["root"]["broken"])

    dots = [(grain["x"], 1e3 * grain["z"]) for grain in lab.run(export=True).particles()]
    checks = [
        Check.relative("sag of the tip, mm", -dots[-1][1], 1e3 * sag(places[-1]), 0.005),
        Check("breaks at 0.98 of the root's stress", breaks(0.98), 1, 0),
        Check("breaks at 1.02 of it", breaks(1.02), 0, 0),
    ]
    series = [Series("Scree", dots=dots), Series("Beam", line=[(x, -1e3 * sag(x)) for x in spaced(0, places[-1])])]
    return Result(checks, Plot("x, m", "z, mm", series))


def pull_off(lab: Lab) -> Result:
    radius, work = lab.scene["particles"][0]["radius"], lab.material["adhesion"]
    mass = lab.material["density"] * sphere_volume(radius)
    expected = 1.5 * math.pi * work * radius
    shares = [0.2, 0.4, 0.6, 0.7, 0.8, 0.85, 0.9, 0.92, 0.94, 0.96, 0.97, 0.98, 0.99, 0.995, 1.005, 1.01, 1.02, 1.05]
    interval = lab.scene["dt"] * lab.scene["report"]["every"]

    def hang(modulus: float) -> Run:
        pulls: list[Json] = [
            {"at": interval * (number + 1), "set": {"gravity.2": -share * expected / mass}} for number, share in enumerate(shares)
        ]
        return lab.run({"materials.default.youngs_modulus": modulus, "changes": pulls})

    def overlaps(run: Run) -> Points:
        """Each pull that the grain has borne, with its overlap then."""
        heights = [z for _, z in run.series("grain", lambda group: group["center_of_mass"][2])][2:]
        return [(radius + z, share) for z, share in zip(heights, shares, strict=True) if z > -1.02 * radius]

    def neck(modulus: float) -> float:
        return float(0.75 * (math.pi * work / modulus) ** (2 / 3) * radius ** (1 / 3))

    checks, series = [], []
    for modulus in 1e6, 1e8:
        held = overlaps(hang(modulus))
        effective = modulus / (2 * (1 - lab.material["poisson_ratio"] ** 2))
        checks.append(Check(f"greatest pull borne / JKR's, at E = {modulus:.0e}", held[-1][1], 1, 0.011))
        series.append(Series(f"E = {modulus:.0e}", dots=[(overlap / neck(effective), -share) for overlap, share in held]))
    # With x as the root of the contact's radius, scaled to 1 where the neck snaps.
    curve = [((x**4 - 4 * x) / 3, (x**6 - 6 * x**3) / 9) for x in spaced(1, 1.85)]
    return Result(checks, Plot("overlap / longest neck", "force / pull-off force", [*series, Series("JKR", line=curve)]))
