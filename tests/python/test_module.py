"""The Python module, against the `scree` command on PATH and against theory."""

import copy
import json
import math
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import rasterio
import scree

FOR_EVER = 10**9

PRESS = {
    "version": 1,
    "dt": 0.005,
    "steps": 60,
    "substeps": 24,
    "domain": {"min": [0, 0, 0], "max": [0.4, 0.4, 1]},
    "materials": {"sand": {"youngs_modulus": 1e6}},
    "objects": [
        {"name": "belt", "shape": {"type": "box", "size": [0.4, 0.4, 0.02]}, "position": [0.2, 0.2, 0.01]},
        {"name": "lid", "shape": {"type": "box", "size": [0.3, 0.3, 0.04]}, "position": [0.2, 0.2, 0.2], "motion": "dynamic"},
        {"name": "bell", "shape": {"type": "sphere", "radius": 0.01}, "position": [0.2, 0.2, 0.15], "sensor": True},
    ],
    "joints": [{"name": "ram", "type": "slider", "a": "lid", "axis": [0, 0, -1], "motor": {"speed": 0.3, "max_force": 20}}],
    "particles": [
        {"name": "sand", "material": "sand", "radius": [0.015, 0.02], "count": 200,
         "fill": {"min": [0, 0, 0.02], "max": [0.4, 0.4, 0.15]}},
    ],
    "fields": [{"name": "breeze", "type": "wind", "velocity": [0, 0, 0], "rate": 1}],
    "measures": [{"name": "floor", "type": "load", "of": "belt"}],
    "report": {"every": 10},
    "render": {"every": 60, "size": [96, 64]},
}

BALL = {
    "version": 1,
    "steps": 100,
    "domain": {"min": [-1, -1, 0], "max": [1, 1, 2]},
    "objects": [{"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [0, 0, 1], "motion": "dynamic"}],
}

RAIN = {
    "version": 1,
    "dimensions": 2,
    "dt": 0.01,
    "domain": {"min": [0, 0], "max": [4, 4]},
    "particles": [
        {"name": "rain", "radius": 0.02, "velocity": [0, -3], "emit": {"region": {"min": [0, 3], "max": [4, 4]}, "rate": 100}},
    ],
    "fields": [{"name": "air", "type": "wind", "velocity": [0, 0], "rate": 0.1}],
}


class InAFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        warnings.simplefilter("error", scree.SceneWarning)

    def command(self, scene, *args):
        """Runs the scene into out, and gives its report."""
        Path("scene.json").write_text(json.dumps(scene))
        subprocess.run(["scree", "run", "scene.json", "--out", "out", *args], check=True, capture_output=True)
        return json.loads(Path("out/report.json").read_text())


class SameAsTheCommand(InAFolder):
    def test_samples_events_particles_frames_and_rays(self):
        report = self.command(PRESS, "--export", "npy")
        simulation = scree.Simulation(scree.Scene(PRESS))
        for sample in report["samples"]:
            # However the steps are grouped, and whatever is read between them, the result is the same.
            while simulation.steps_taken < sample["step"]:
                simulation.step(min(7, sample["step"] - simulation.steps_taken))
                self.assertEqual(len(simulation.particles["id"]), 200)
                self.assertEqual(simulation.frame("top", (8, 6)).shape, (6, 8, 3))
                self.assertEqual(simulation.events, [it for it in report["events"] if it["step"] <= simulation.steps_taken])
            self.assertEqual(simulation.sample(), sample)
        self.assertEqual((simulation.time, simulation.events[0]["a"]), (report["final"]["time"], "bell"))

        exported, particles = np.load(max(Path("out").glob("**/*.npy"))), simulation.particles
        for name, columns in {"position": ["x", "y", "z"], "velocity": ["vx", "vy", "vz"], "spin": ["wx", "wy", "wz"]}.items():
            np.testing.assert_array_equal(particles[name], np.column_stack([exported[column] for column in columns]))
        for name in "id", "group", "radius":
            np.testing.assert_array_equal(particles[name], exported[name])
        self.assertAlmostEqual(particles["mass"].sum() / report["final"]["particles"]["sand"]["mass"], 1, 5)
        self.assertRaises(ValueError, particles["position"].fill, 0)

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            with rasterio.open("out/frames/000001.png") as frame:
                np.testing.assert_array_equal(simulation.frame(), frame.read().transpose(1, 2, 0))

        top = report["final"]["objects"]["lid"]["position"][2] + 0.02
        on_lid, on_belt, outside = simulation.cast_rays([[0.2, 0.2, 0.9], [0.01, 0.01, 0.9], [5, 5, 5]], [0, 0, -2])
        self.assertEqual((on_lid["name"], on_belt["name"], outside), ("lid", "belt", None))
        np.testing.assert_allclose([on_lid["distance"], *on_lid["normal"]], [0.9 - top, 0, 0, 1], atol=1e-6)

    def test_a_whole_run(self):
        scene = {**BALL, "expect": {"values": [{"of": "objects.ball.position.2", "min": 1}]}}
        with self.assertRaises(subprocess.CalledProcessError):
            self.command(scene, "--no-frames")
        report, failures = scree.Scene(scene).run("again")
        self.assertEqual(Path("again/report.json").read_bytes(), Path("out/report.json").read_bytes())
        self.assertEqual((len(failures), report["final"]["step"]), (1, 100))
        self.assertEqual(scree.Scene.load(Path("scene.json"), {"gravity": np.zeros(3)}).run("still").failures, [])

    def test_arrays_and_files_in_a_scene_and_two_dimensions(self):
        Path("data").mkdir()
        Path("data/grains.csv").write_text("x,y,radius,vx,wz\n3,2,0.1,0.5,7\n")
        groups = [
            {"name": "listed", "radius": np.float32(0.125), "positions": np.array([[1, 1], [2, 1]])},
            {"name": "read", "file": Path("grains.csv")},
        ]
        scene = scree.Scene({**RAIN, "steps": np.float64(5), "particles": groups}, name="v1.2", folder="data")
        self.assertEqual((scene.name, scene.dimensions, scene.steps, scene.groups), ("v1.2", 2, 5, ["listed", "read"]))
        simulation = scree.Simulation(scene)
        particles = simulation.particles
        np.testing.assert_allclose(particles["position"], [[1, 1], [2, 1], [3, 2]], atol=1e-6)
        self.assertEqual((particles["group"].tolist(), particles["spin"].tolist()), ([0, 0, 1], [0, 0, 7]))
        self.assertEqual(simulation.cast_ray([1, 3], [1, 0]), {"name": "domain", "distance": 3, "point": [4, 3], "normal": [-1, 0]})

    def test_a_scene_without_particles_has_empty_columns(self):
        self.assertEqual(scree.Simulation(scree.Scene(BALL)).particles["position"].shape, (0, 3))


class Steering(InAFolder):
    def test_set_does_what_a_change_does_even_if_the_shaders_were_not_made_for_it(self):
        settings = {
            0: {"fields.breeze.velocity": [1, 0, 0], "materials.sand.adhesion": 0.5},
            10: {"joints.ram.motor.speed": 0.5, "gravity": [1, 0, -9]},
            30: {"materials.sand.rolling_friction": 0.3, "objects.belt.surface_velocity": [0.5, 0, 0]},
            40: {"materials.sand.rolling_friction": 0, "joints.ram.motor": None, "objects.lid.force": [0, 0, 15]},
        }
        changes = [{"at": step * PRESS["dt"], "set": values} for step, values in settings.items()]
        report = self.command({**PRESS, "changes": changes}, "--no-frames")
        simulation = scree.Simulation(scree.Scene(PRESS))
        for sample in report["samples"]:
            simulation.step(sample["step"] - simulation.steps_taken)
            simulation.set(settings.get(sample["step"], {}))
            own = simulation.sample()
            # The units in which the device sums a measure depend on the speeds that the scene expects.
            work = [it.pop("measures")["floor"]["work"] for it in (own, sample)]
            self.assertAlmostEqual(*work, 5)
            self.assertEqual({**own, "changes": sample["changes"]}, sample)
        self.assertGreater(report["final"]["contacts"]["particle_particle"], 100)

    def test_an_emitter_follows_a_rate_far_above_its_first(self):
        simulation = scree.Simulation(scree.Scene(RAIN))
        for rate in 100, 0, 5000, 0:
            simulation.set("particles.rain.emit.rate", rate)
            simulation.step(10)
        self.assertAlmostEqual(simulation.sample()["particles"]["rain"]["emitted"], 510, delta=1)

    def test_what_is_refused_changes_nothing(self):
        left_alone, simulation = (scree.Simulation(scree.Scene(RAIN)) for _ in range(2))
        refused = {
            "fields.air.rate": (1e6, "unstable .* Start with `substeps` set to"),
            "gravity.1": (math.nan, "finite"),
            "dt": (0.1, "cannot change during a run"),
            "materials.default.friction": (-1, "must be 0 or more"),
            "particles.rain.emit.rate": (1e7, "fit in its region"),
            "particles.rian.emit.rate": (1, "rain"),
        }
        for path, (value, words) in refused.items():
            with self.assertRaisesRegex(scree.InputError, words) as caught:
                simulation.set({"materials.default.restitution": 0.1, path: value})
            self.assertIn(path.removesuffix(".rate"), caught.exception.key)
        left_alone.step(120)
        simulation.step(120)
        self.assertEqual(simulation.sample(), left_alone.sample())

    def test_a_value_that_would_break_a_later_change_is_refused(self):
        scene = copy.deepcopy(BALL)
        scene["objects"][0].update(force=[0, 0, 0], children=[{"name": "tip", "shape": {"type": "sphere", "radius": 0.01}}])
        simulation = scree.Simulation(scree.Scene({**scene, "changes": [{"at": 0.1, "set": {"objects.ball.force.0": 5}}]}))
        self.assertRaisesRegex(scree.InputError, "still to come", simulation.set, "objects.ball.force", None)
        self.assertRaisesRegex(scree.InputError, "ball.children.tip", simulation.set, "objects.tip.surface_velocity", None)
        simulation.step(20)
        simulation.set("objects.ball.force", None)

    def test_a_value_for_which_the_substeps_are_coarse_gives_one_warning(self):
        simulation = scree.Simulation(scree.Scene(RAIN))
        with self.assertWarnsRegex(scree.SceneWarning, "coarse .* Start with `substeps` set to"):
            simulation.set("gravity", [0, -1e6])
        simulation.set("gravity", [0, -2e6])


class Errors(InAFolder):
    def place_of(self, call, *args):
        with self.assertRaises(scree.InputError) as caught:
            call(*args)
        error = pickle.loads(pickle.dumps(caught.exception))
        return error.file, error.line, error.key

    def test_a_mistake_has_its_file_line_and_key(self):
        scene = copy.deepcopy(BALL)
        scene["objects"][0].update(name="my ball", shape={"type": "sphere", "radius": -1})
        key, text = "objects.my ball.shape.radius", json.dumps(scene, indent=1)
        line = 1 + text[: text.index('"radius"')].count("\n")
        Path("a, b.json").write_text(text)
        Path("good.json").write_text(json.dumps(BALL))
        Path("cut.json").write_text('{"version": 1,\n"steps": ')
        Path("list.json").write_text("[]")
        self.assertEqual(self.place_of(scree.Scene.load, "a, b.json"), ("a, b.json", line, key))
        self.assertEqual(self.place_of(scree.Scene, scene), (None, None, key))
        self.assertEqual(self.place_of(scree.Scene.load, "good.json", {"dt": -1}), ("good.json", None, "dt"))
        self.assertEqual(self.place_of(scree.Scene.load, "cut.json"), ("cut.json", 2, None))
        self.assertEqual(self.place_of(scree.Scene.load, "list.json"), ("list.json", 1, None))
        self.assertEqual(self.place_of(scree.Scene, {**BALL, "gravity": [0, 0, math.inf]}), (None, None, "gravity.2"))
        self.assertEqual(self.place_of(scree.Scene, {**BALL, "gravity": {0, 1}}), (None, None, "gravity"))
        simulation = scree.Simulation(scree.Scene.load("good.json"))
        self.assertEqual(self.place_of(simulation.set, "gravity", "down"), ("good.json", None, "gravity"))

    def test_wrong_arguments_say_what_to_do(self):
        simulation = scree.Simulation(scree.Scene(BALL))
        for words, call in {
            "missing.json": lambda: scree.Scene.load("missing.json"),
            "Scene.load": lambda: scree.Scene("silo.json"),
            "needs a Scene": lambda: scree.Simulation(BALL),
            "a file could have": lambda: scree.Scene(BALL, name="a/b"),
            "0 or more": lambda: simulation.step(-1),
            "Choose from": lambda: simulation.frame("above"),
            "size": lambda: simulation.frame(size=(0, 10)),
            r"\(N, 3\)": lambda: simulation.cast_rays([[0, 0]], [0, 1]),
            "direction": lambda: simulation.cast_ray([0, 0, 1], [0, 0, 0]),
            "matches no device": lambda: scree.Device("abacus"),
        }.items():
            with self.subTest(words), self.assertRaisesRegex(scree.InputError, words):
                call()

    def test_warnings_are_pythons_and_point_at_the_caller(self):
        scene = copy.deepcopy(BALL)
        scene["objects"][0].update(appear_at=0.201, vanish_at=0.202)
        with self.assertWarnsRegex(scree.SceneWarning, "never there") as caught:
            scree.Scene(scene)
        self.assertEqual(caught.filename, __file__)

    def test_a_simulation_that_has_blown_up_stays_so(self):
        simulation = scree.Simulation(scree.Scene(BALL))
        simulation.set("objects.ball.force", [1e30, 0, 0])
        for call in simulation.step, simulation.step, lambda: simulation.set("objects.ball.force", None):
            self.assertRaisesRegex(scree.RunError, "step 1\\b", call)

    def test_a_folder_that_cannot_be_written_is_an_error_of_scree(self):
        Path("taken").write_text("mine")
        self.assertRaises(scree.Error, scree.Scene(BALL).run, "taken")
        self.assertEqual(Path("taken").read_text(), "mine")


class Process(InAFolder):
    def interrupt_once(self, has_started):
        """This thread can run only if the main one has let go of the GIL."""

        def interrupt():
            while not has_started():
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        threading.Thread(target=interrupt, daemon=True).start()

    def test_ctrl_c_stops_stepping_and_the_simulation_goes_on_as_if_it_had_not(self):
        scene = scree.Scene(BALL)
        interrupted, whole = scree.Simulation(scene), scree.Simulation(scene)
        with self.assertRaises(KeyboardInterrupt):
            self.interrupt_once(lambda: interrupted.steps_taken > 0)
            interrupted.step(FOR_EVER)
        interrupted.step(5)
        whole.step(interrupted.steps_taken)
        self.assertEqual(interrupted.sample(), whole.sample())

    def test_ctrl_c_ends_a_run_with_a_checkpoint_and_leaves_the_next_alone(self):
        with self.assertRaises(KeyboardInterrupt):
            self.interrupt_once(Path("out/run.json").exists)
            scree.Scene({**BALL, "steps": FOR_EVER}).run("out")
        self.assertEqual(json.loads(Path("out/report.json").read_text())["stopped"], "interrupted")
        self.assertEqual(len(list(Path("out/checkpoints").glob("*.scree"))), 1)
        self.assertTrue(scree.Scene(BALL).run("next").report["finished"])

    def test_threads_share_a_scene_and_a_device(self):
        scene, device = scree.Scene(RAIN), scree.Device(0)

        def last_hash(_):
            simulation = scree.Simulation(scene, device=device)
            simulation.step(120)
            return simulation.sample()["hash"]

        with ThreadPoolExecutor(3) as pool:
            self.assertEqual(set(pool.map(last_hash, range(3))), {last_hash(0)})

    def test_a_scene_can_be_pickled_and_a_simulation_says_that_it_cannot(self):
        scene = scree.Scene(BALL, "drop")
        first, second = (scree.Simulation(it, 0) for it in (scene, pickle.loads(pickle.dumps(scene))))
        self.assertEqual((first.sample(), second.scene.name), (second.sample(), "drop"))
        self.assertRaisesRegex(TypeError, "cannot be copied", copy.copy, first)

    def test_a_fork_gets_an_error_instead_of_a_hang(self):
        script = f"""if True:
            import os, scree
            simulation = scree.Simulation(scree.Scene({RAIN}))
            simulation.step()
            if os.fork() == 0:
                simulation.step()
            else:
                os.wait()
        """
        done = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True)
        self.assertRegex(done.stderr, "RunError: .*spawn")

    def test_the_modules_own_command(self):
        command = [sys.executable, "-X", "importtime", "-m", "scree"]
        done = subprocess.run([*command, "run", "missing.json"], check=False, capture_output=True, text=True)
        self.assertEqual((done.returncode, "error: " in done.stderr, "numpy" in done.stderr), (2, True, False))
        self.assertEqual(subprocess.check_output([*command[:1], "-m", "scree", "--version"], text=True), f"scree {scree.__version__}\n")

        Path("long.json").write_text(json.dumps({**BALL, "steps": FOR_EVER}))
        with subprocess.Popen([*command, "run", "long.json", "--no-frames", "--out", "out"], stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and not Path("out/run.json").exists():
                time.sleep(0.01)
            run.send_signal(signal.SIGINT)
        self.assertEqual((run.returncode, len(list(Path("out/checkpoints").glob("*.scree")))), (130, 1))


if __name__ == "__main__":
    unittest.main()
