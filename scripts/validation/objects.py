"""Cases of rigid objects, which have exact answers."""

import math

from .lab import Check, Json, Lab, Result, Run
from .plot import Plot, Points, Series
from .theory import GRAVITY, slope, spaced


def states(run: Run, name: str) -> list[tuple[float, Json]]:
    """The state of an object at the time of each sample."""
    return [(sample["time"], sample["objects"][name]) for sample in run.report["samples"]]


def turning_rate(directions: list[tuple[float, float, float]]) -> float:
    """Of a horizontal direction, given as time, x and y. It turns less than half a turn between two of them."""
    angles: Points = []
    angle = 0.0
    for time, x, y in directions:
        angle += math.remainder(math.atan2(y, x) - angle, math.tau)
        angles.append((time, angle))
    return slope(angles)


def box_on_ramp(lab: Lab) -> Result:
    friction = lab.material["friction"]

    def coulomb(degrees: float) -> float:
        angle = math.radians(degrees)
        return GRAVITY * max(0, math.sin(angle) - friction * math.cos(angle))

    runs = {degrees: lab.run({"objects.ramp.rotation.1": degrees}) for degrees in (10, 20, 26.5, 27, 30, 35, 40, 45)}
    measured = {
        degrees: slope([(time, math.hypot(*box["velocity"])) for time, box in states(run, "box")])
        for degrees, run in runs.items()
    }
    held = [box["position"] for _, box in states(runs[26.5], "box")]
    checks = [Check("slip in 1 s at 26.5°, µm", 1e6 * math.dist(held[0], held[-1]), 0, 10)]
    for degrees in 27, 45:
        checks.append(Check.relative(f"acceleration at {degrees}°, m/s²", measured[degrees], coulomb(degrees), 0.002))
    corners = [0, *spaced(math.degrees(math.atan(friction)), 45)]
    series = [Series("Scree", dots=list(measured.items())), Series("Coulomb", line=[(x, coulomb(x)) for x in corners])]
    return Result(checks, Plot("slope, degrees", "acceleration, m/s²", series))


def turntable(lab: Lab) -> Result:
    run = lab.run()
    table, ball, box = lab.scene["objects"]
    orbit_rate = 2 / 7 * table["spin"][2]
    orbit_radius = ball["velocity"][1] / orbit_rate
    orbit_center = ball["position"][0] - orbit_radius
    box_radius = abs(box["position"][0])

    rolling, riding = states(run, "ball"), states(run, "box")
    rate = turning_rate([(time, state["velocity"][0], state["velocity"][1]) for time, state in rolling])
    radii = [math.dist(state["position"][:2], (orbit_center, 0)) for _, state in rolling]
    worst_radius = max(radii, key=lambda radius: abs(radius - orbit_radius))
    creep = math.hypot(*riding[-1][1]["position"][:2]) - box_radius
    checks = [
        Check.relative("ball's orbital rate, rad/s", rate, orbit_rate, 0.005),
        Check.relative("ball's orbital radius at its worst, mm", 1e3 * worst_radius, 1e3 * orbit_radius, 0.005),
        Check("box's outward creep in 6 s, mm", 1e3 * creep, 0, 0.1),
    ]

    times = [rolling[-1][0] * n / 200 for n in range(201)]
    series = [
        Series(
            "ball",
            [(time, state["position"][0]) for time, state in rolling],
            [(time, orbit_center + orbit_radius * math.cos(orbit_rate * time)) for time in times],
        ),
        Series(
            "box",
            [(time, state["position"][0]) for time, state in riding],
            [(time, -box_radius * math.cos(table["spin"][2] * time)) for time in times],
        ),
    ]
    return Result(checks, Plot("time, s", "x, m", series))


def axis_of(state: Json) -> tuple[float, float, float]:
    """An object's own z axis in the world."""
    x, y, z, w = state["quaternion"]
    return 2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)


def spinning_top(lab: Lab) -> Result:
    top = lab.scene["objects"][0]
    radius, height = top["shape"]["radius_top"], top["shape"]["height"]
    tilt = math.radians(top["rotation"][1])
    # These are a cone's moments about its tip, for each kilogram.
    axial, transverse = 0.3 * radius**2, 0.15 * radius**2 + 0.6 * height**2

    def precession(spin: float) -> float:
        a, b, c = transverse * math.cos(tilt), axial * spin, GRAVITY * 0.75 * height
        return float((b - math.sqrt(b * b - 4 * a * c)) / (2 * a))

    checks, dots, tilts = [], [], []
    for spin in 80, 150, 300:
        rate = precession(spin)
        own_spin = spin - rate * math.cos(tilt)
        launch = {
            "objects.top.spin": [own_spin * math.sin(tilt), 0, rate + own_spin * math.cos(tilt)],
            "objects.top.velocity": [0, rate * top["position"][0], 0],
        }
        axes = [(time, axis_of(state)) for time, state in states(lab.run(launch), "top")]
        measured = turning_rate([(time, x, y) for time, (x, y, _) in axes])
        checks.append(Check.relative(f"precession at {spin} rad/s, rad/s", measured, rate, 0.01))
        dots.append((float(spin), measured))
        tilts += [math.acos(z) for _, (_, _, z) in axes]
    worst_tilt = max(tilts, key=lambda angle: abs(angle - tilt))
    checks.append(Check("tilt at its worst, degrees", math.degrees(worst_tilt), math.degrees(tilt), 0.5))
    series = [Series("Scree", dots=dots), Series("theory", line=[(spin, precession(spin)) for spin in spaced(75, 300)])]
    return Result(checks, Plot("spin about the axis, rad/s", "precession, rad/s", series))


def bouncing_ball(lab: Lab) -> Result:
    run, ball = lab.run(), lab.scene["objects"][0]
    radius, restitution = ball["shape"]["radius"], lab.material["restitution"]
    drop, speed = ball["position"][2] - radius, ball["velocity"][0]
    flight = states(run, "ball")
    landings = [event["time"] for event in run.report["events"] if event["type"] == "begin"]

    checks = []
    for bounce in 1, 5:
        # Any sample of a flight gives the height of its apex.
        state = next(state for time, state in flight if time > landings[bounce - 1])
        apex = state["position"][2] - radius + state["velocity"][2] ** 2 / (2 * GRAVITY)
        checks.append(Check.relative(f"height of bounce {bounce}, m", apex, drop * restitution ** (2 * bounce), 0.002))

    braking = 5 / 7 * lab.material["rolling_friction"] * GRAVITY
    fall = math.sqrt(2 * drop / GRAVITY)
    # The ball brakes in jumps, so it gains on one that rolls before it lands. In the later flights it comes out even.
    run_out = speed**2 / (2 * braking) + braking * fall**2 / 2
    checks.append(Check.relative("run-out, m", run.report["final"]["objects"]["ball"]["position"][0], run_out, 0.002))
    series = [
        Series("bouncing", dots=[(time, state["velocity"][0]) for time, state in flight[::2]]),
        Series("rolling all the way", line=[(0, speed), (speed / braking, 0), (flight[-1][0], 0)]),
    ]
    return Result(checks, Plot("time, s", "horizontal speed, m/s", series))
