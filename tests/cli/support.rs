//! A scratch folder in which `scree` runs on lavapipe, under the Vulkan validation layer.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

const LAYER: &str = "VK_LAYER_KHRONOS_validation";

/// The system's lavapipe, unless `SCREE_TEST_DRIVER` names another driver's manifest.
static DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let driver = std::env::var_os("SCREE_TEST_DRIVER").map(PathBuf::from).unwrap_or_else(|| {
        let names = [format!("lvp_icd.{}.json", std::env::consts::ARCH), "lvp_icd.json".to_owned()];
        let mut manifests = names.iter().map(|name| Path::new("/usr/share/vulkan/icd.d").join(name));
        manifests.find(|manifest| manifest.exists()).expect("lavapipe is missing: scripts/test installs it")
    });
    // The loader ignores a layer that it cannot find, so its log has to prove that this one is there.
    let log = validated(&driver).arg("devices").env("VK_LOADER_DEBUG", "layer").output().unwrap().stderr;
    let log = String::from_utf8_lossy(&log).to_lowercase();
    let inserted = |line: &str| line.contains("insert instance layer") && line.contains(&LAYER.to_lowercase());
    assert!(log.lines().any(inserted), "the Vulkan validation layer is missing: scripts/test installs it\n{log}");
    driver
});

fn validated(driver: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scree"));
    command.env("VK_DRIVER_FILES", driver).env("VK_ICD_FILENAMES", driver).env("VK_INSTANCE_LAYERS", LAYER);
    command.env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
    command.env("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error,warn");
    command
}

pub struct Lab(TempDir);

/// A call that has ended, with no panic and no word from the validation layer.
#[derive(Debug)]
pub struct Done {
    /// -1 if a signal killed it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Lab {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Writes a scene, with `"version": 1` unless it has one.
    pub fn scene(&self, name: &str, scene: &Value) -> PathBuf {
        let mut scene = scene.clone();
        scene.as_object_mut().unwrap().entry("version").or_insert(1.into());
        self.write(name, serde_json::to_string_pretty(&scene).unwrap())
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The sorted names in a folder, without its lock and its list of files; none if there is no such folder.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| name != ".scree-lock" && name != ".scree-files");
        names.sort();
        names
    }

    /// For a call that needs its own environment or runs in the background. Give its output to [`Done::of`].
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = validated(&DRIVER);
        command.args(args).current_dir(self.0.path());
        command
    }

    /// A line of shell in which `scree` is the binary under test.
    pub fn shell(&self, line: &str) -> Command {
        let mut shell = self.program(Path::new("sh"));
        shell.args(["-c", line]);
        shell
    }

    /// Another program, with the driver of the tests and with the binary under test on its `PATH`.
    pub fn program(&self, program: &Path) -> Command {
        let scree = self.command(&[]);
        let mut command = Command::new(program);
        let path = format!(
            "{}:{}",
            Path::new(scree.get_program()).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        command.current_dir(self.0.path()).env("PATH", path);
        command.envs(scree.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let mpi = ["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe"];
        command.envs(mpi.map(|name| (name, "1")));
        command
    }

    #[track_caller]
    pub fn call(&self, args: &[&str]) -> Done {
        Done::of(self.command(args).output().unwrap())
    }

    /// Runs `scene.json` into `out` without frames, and returns its report.
    ///
    /// A scene with particles also runs with the shaders that GPUs get, and must give the same report with them.
    #[track_caller]
    pub fn run(&self, scene: &Value, args: &[&str]) -> Value {
        let args = [args, &["--no-frames"]].concat();
        if scene.get("particles").is_none() {
            return self.run_with_frames(scene, &args);
        }
        let as_on_a_gpu = self.report_with_gpu_shaders(scene, &args);
        let report = self.run_with_frames(scene, &args);
        assert!(self.read("out/report.json") == as_on_a_gpu, "the two builds of the shaders give different reports");
        report
    }

    /// The output goes elsewhere, so that it leaves no trace in the lab.
    #[track_caller]
    fn report_with_gpu_shaders(&self, scene: &Value, args: &[&str]) -> Vec<u8> {
        let out = TempDir::new().unwrap();
        self.scene("scene.json", scene);
        let mut command = self.command(&["run", "scene.json", "--out", out.path().to_str().unwrap()]);
        Done::of(command.args(args).env("SCREE_SHADERS", "gpu").output().unwrap()).exits(0);
        fs::read(out.path().join("report.json")).unwrap()
    }

    #[track_caller]
    pub fn run_with_frames(&self, scene: &Value, args: &[&str]) -> Value {
        self.scene("scene.json", scene);
        self.call(&[&["run", "scene.json", "--out", "out"], args].concat()).exits(0);
        self.json("out/report.json")
    }

    /// Asserts that running a scene is refused as bad input, with all of `words` in the message.
    #[track_caller]
    pub fn refuses(&self, scene: &Value, words: &[&str]) {
        self.scene("scene.json", scene);
        self.call(&["run", "scene.json", "--out", "refused", "--no-frames"]).exits(2).complains(words);
    }
}

impl Done {
    #[track_caller]
    pub fn of(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        for mark in ["VUID-", "SYNC-HAZARD", "UNASSIGNED-", "Validation Error", "Validation Warning", "panicked at"] {
            assert!(!stdout.contains(mark) && !stderr.contains(mark), "{mark} in:\n{stdout}\n{stderr}");
        }
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "exit status of:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout holds all of `words`.
    #[track_caller]
    pub fn prints(self, words: &[&str]) -> Self {
        assert_holds(&self.stdout, words);
        self
    }

    /// Asserts that stderr holds all of `words`.
    #[track_caller]
    pub fn complains(self, words: &[&str]) -> Self {
        assert_holds(&self.stderr, words);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }
}

#[track_caller]
pub fn assert_holds(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is missing from:\n{text}");
    }
}

/// A JSON list of numbers, or a single one.
#[track_caller]
pub fn numbers(value: &Value) -> Vec<f64> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().map(|item| item.as_f64().unwrap_or_else(|| panic!("{value} should be numbers"))).collect()
}

#[track_caller]
pub fn assert_near(value: &Value, wanted: &[f64], within: f64) {
    let got = numbers(value);
    let near = got.len() == wanted.len() && got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() <= within);
    assert!(near, "{got:?} should be {wanted:?} ± {within}");
}

/// A report's events of one type between two things, named in either order.
pub fn events<'a>(report: &'a Value, kind: &str, a: &str, b: &str) -> Vec<&'a Value> {
    let between = |event: &Value| (event["a"] == a && event["b"] == b) || (event["a"] == b && event["b"] == a);
    report["events"].as_array().unwrap().iter().filter(|event| event["type"] == kind && between(event)).collect()
}

/// The top of the checkout.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The files with this extension in a folder and all below it, sorted.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> =
        paths.flat_map(|path| if path.is_dir() { files_under(&path, extension) } else { vec![path] }).collect();
    files.retain(|path| path.extension().is_some_and(|found| found == extension));
    files.sort();
    files
}
