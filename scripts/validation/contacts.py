"""Cases of one contact, which have exact answers."""

import math

from .lab import Check, Lab, Result
from .plot import Plot, Points, Series
from .theory import hertz_peak_overlap, slope


def hertz_impact(lab: Lab) -> Result:
    left = lab.scene["particles"][0]
    speed = 2 * left["velocity"][0]
    start = 2 * (-left["positions"][0][0] - left["radius"]) / speed
    peak = hertz_peak_overlap(lab.material, left["radius"], speed)
    samples = [(sample["time"] - start, sample["contacts"]["max_overlap"]) for sample in lab.run().report["samples"]]
    touching = [(1e6 * time, 1e6 * overlap) for time, overlap in samples if overlap > 0]
    # Near its ends the overlap is linear in time, which gives them to a fraction of a sample.
    first, last = (ends[0][0] - ends[0][1] / slope(ends) for ends in (touching[:2], touching[-2:]))

    curve: Points = [(0.0, 0.0)]
    tick, overlap, closing = peak / speed / 1000, 0.0, speed
    while overlap >= 0:
        closing -= tick * 1.25 * speed**2 / peak * (overlap / peak) ** 1.5
        overlap += tick * closing
        curve.append((1e6 * tick * len(curve), 1e6 * overlap))
    checks = [
        Check.relative("peak overlap, µm", max(overlap for _, overlap in touching), 1e6 * peak, 0.01),
        Check.relative("duration, µs", last - first, 1e6 * 2.943 * peak / speed, 0.01),
    ]
    series = [Series("Scree", dots=touching[::4]), Series("Hertz", line=curve[::40])]
    return Result(checks, Plot("time, µs", "overlap, µm", series))


def restitution(lab: Lab) -> Result:
    checks, series = [], []
    for contact in {"model": "hertz"}, {"model": "linear", "stiffness": 1e5}:
        dots: Points = []
        for asked in 0.1, 0.3, 0.6, 0.9:
            run = lab.run({"contact": contact, "materials.default.restitution": asked})
            for target in "twin", "boulder", "wall":
                recoil = 0 if target == "wall" else run.final(target)["mean_velocity"][0]
                dots.append((asked, recoil - run.final(f"hits-{target}")["mean_velocity"][0]))
        worst = max((got - asked for asked, got in dots), key=abs)
        checks.append(Check(f"{contact['model']}: largest error in 12 impacts", worst, 0, 0.015))
        series.append(Series(str(contact["model"]), dots=[(asked, got - asked) for asked, got in dots]))
    series.append(Series("no error", line=[(0, 0), (1, 0)]))
    return Result(checks, Plot("restitution asked for", "measured minus asked for", series))


def oblique_impact(lab: Lab) -> Result:
    run, grip = lab.run(), lab.material["friction"] * (1 + lab.material["restitution"])
    slowing, turning, sliding = Series("tangential speed lost"), Series("surface speed gained"), []
    for group in lab.scene["particles"]:
        (along, _, down), end = group["velocity"], run.final(group["name"])
        angle = math.degrees(math.atan2(along, -down))
        lost, gained = (along - end["mean_velocity"][0]) / -down, end["mean_spin"][1] * group["radius"] / -down
        slowing.dots.append((angle, lost))
        turning.dots.append((angle, gained))
        # Friction cannot stop the slip of a steeper impact than this before it is over.
        if along > -3.5 * grip * down:
            sliding.append((lost, gained))
    onset = math.degrees(math.atan(3.5 * grip))
    checks = []
    for index, (series, expected) in enumerate([(slowing, grip), (turning, 2.5 * grip)]):
        series.line = [(onset, expected), (90, expected)]
        worst = expected + max((pair[index] - expected for pair in sliding), key=abs)
        checks.append(Check.relative(f"{series.name} / normal speed, worst of {len(sliding)}", worst, expected, 0.04))
    return Result(checks, Plot("angle from the normal, degrees", "share of the normal speed", [slowing, turning]))


def incline(lab: Lab) -> Result:
    run, (along, _, down) = lab.run(), lab.scene["gravity"]
    accelerations = {
        "sliding": along + lab.scene["contact"]["pairs"][0]["friction"] * down,
        "rolling": 5 / 7 * along,
        "resisted": 5 / 7 * (along + lab.scene["materials"]["rough"]["rolling_friction"] * down),
    }
    checks, series = [], []
    for name, expected in accelerations.items():
        speeds = run.series(name, lambda group: group["mean_velocity"][0])
        checks.append(Check.relative(f"acceleration, {name}, m/s²", slope(speeds[2:]), expected, 0.02))
        series.append(Series(name, speeds, [(0, 0), (speeds[-1][0], speeds[-1][0] * expected)]))
    places = run.series("held", lambda group: group["center_of_mass"][0])
    checks.append(Check("creep of the held grain, µm/s", 1e6 * slope(places[-4:]), 0, 1))
    series.append(Series("held", run.series("held", lambda group: group["mean_velocity"][0])))
    return Result(checks, Plot("time, s", "speed, m/s", series))
