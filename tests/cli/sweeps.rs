//! `scree sweep`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Done, Lab, assert_holds, assert_near};

/// A ball falls for half a second.
fn lab() -> Lab {
    let lab = Lab::new();
    lab.write("ground.asc", "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 9\n0 0\n0 0\n");
    let ball =
        json!({"name": "ball", "shape": {"type": "sphere", "radius": 1}, "position": [4, 4, 9], "motion": "dynamic"});
    let scene =
        json!({"dt": 0.01, "steps": 50, "gravity": [0, 0, -1], "terrain": {"file": "ground.asc"}, "objects": [ball]});
    lab.scene("drop.json", &scene);
    lab
}

fn sweep(lab: &Lab, args: &str) -> Done {
    lab.call(&words(args))
}

fn words(args: &str) -> Vec<&str> {
    ["sweep", "drop.json"].into_iter().chain(args.split(' ')).collect()
}

fn column(lab: &Lab, out: &str, name: &str) -> Vec<String> {
    cells(lab, &format!("{out}/summary.csv"), name)
}

fn numbers_in(lab: &Lab, file: &str, name: &str) -> Value {
    cells(lab, file, name).iter().map(|cell| cell.parse::<f64>().unwrap()).collect()
}

fn cells(lab: &Lab, file: &str, name: &str) -> Vec<String> {
    let mut table = csv::Reader::from_path(lab.path(file)).unwrap();
    table.deserialize().map(|row: csv::Result<BTreeMap<String, String>>| row.unwrap()[name].clone()).collect()
}

#[test]
fn the_table_holds_the_chosen_values_of_every_member() {
    let lab = lab();
    let speed = "objects.ball.velocity.2";
    let done =
        sweep(&lab, &format!("--vary gravity.2=-2,-4 --seeds 1..2 --value {speed} --value {speed}@0.2")).exits(0);
    assert_eq!(done.stdout, lab.text("out/drop-sweep/summary.csv"));
    assert_eq!(column(&lab, "out/drop-sweep", "set.seed"), ["1", "2", "1", "2"]);
    for (name, time) in [(speed, 0.5), (&format!("{speed}@0.2"), 0.2)] {
        for (cell, gravity) in column(&lab, "out/drop-sweep", name).iter().zip([-2.0, -2.0, -4.0, -4.0]) {
            assert!((cell.parse::<f64>().unwrap() - gravity * time).abs() < 1e-9, "{name} is {cell}");
        }
    }
    sweep(&lab, "--vary gravity.2=-2 --seeds 1 --value objects.ball.velocty.2").exits(2).complains(&[speed]);
    sweep(&lab, "--vary gravty=1,2").exits(2).complains(&["Did you mean \"gravity\"?"]);
}

#[test]
fn only_what_is_new_or_out_of_date_runs_again() {
    let lab = lab();
    sweep(&lab, "--seeds 1..2").exits(0).prints(&["2 members: 2 ok"]);
    let pending = |args: &str| sweep(&lab, &format!("{args} --dry-run")).exits(0).stdout;
    assert_eq!(pending("--seeds 0..2"), "[1/3] seed=0\n");
    assert_eq!(pending("--seeds 1 --steps 60"), "[1/1] seed=1\n");
    assert_eq!(pending("--seeds 1 --export csv"), "[1/1] seed=1\n");
    lab.write("drop.json", format!("// A comment changes nothing.\n{}", lab.text("drop.json")));
    assert_eq!(pending("--seeds 1..2"), "");
    lab.write("ground.asc", lab.text("ground.asc").replace("0 0\n0 0", "0 0\n0 1"));
    assert_eq!(pending("--seeds 1..2").lines().count(), 2);
    sweep(&lab, "--seeds 1..2 --merge").exits(1).prints(&["2 missing"]);
}

#[test]
fn shards_and_ranks_survive_a_failing_member_and_make_the_same_table() {
    let lab = lab();
    let plan = |more: &str| format!("--vary objects.ball.shape.radius=-1,1,2 --seeds 1 --out {more}");
    sweep(&lab, &plan("whole")).exits(2).prints(&["2 ok, 1 failed"]);
    assert_eq!(column(&lab, "whole", "status"), ["refused", "ok", "ok"]);
    assert!(column(&lab, "whole", "message")[0].contains("radius: is -1"));

    sweep(&lab, &plan("shards --shard 2/2")).exits(0);
    assert_eq!(lab.list("shards").len(), 1);
    let array = [("ID", "3"), ("MIN", "3"), ("MAX", "4"), ("COUNT", "2")];
    let array = array.map(|(name, value)| (format!("SLURM_ARRAY_TASK_{name}"), value));
    Done::of(lab.command(&words(&plan("shards"))).envs(array).output().unwrap()).exits(2);
    assert_eq!(lab.text("shards/summary.csv"), lab.text("whole/summary.csv"));

    let mut mpirun = lab.shell(&format!("mpirun -n 2 scree sweep drop.json {}", plan("ranks")));
    let done = Done::of(mpirun.output().unwrap()).exits(0).complains(&["shard 1/2 failed", "--merge"]);
    sweep(&lab, &plan("ranks --merge")).exits(2);
    assert_eq!(done.stderr.matches("] objects.ball").count(), 3, "each member runs once:\n{}", done.stderr);
    assert_eq!(lab.text("ranks/summary.csv"), lab.text("whole/summary.csv"));
}

#[test]
fn a_shortened_member_leaves_open_what_it_cannot_know() {
    let lab = lab();
    let fallen = r#"--seeds 1 --set expect.values=[{"of":"objects.ball.position.2","max":8.9}]"#;
    sweep(&lab, &format!("{fallen} --steps 10")).exits(0);
    assert_eq!(column(&lab, "out/drop-sweep", "step"), ["10"]);
    sweep(&lab, &format!("{fallen} --set steps=10")).exits(1);
}

#[test]
fn the_rate_of_a_falling_speed_is_gravity() {
    let lab = lab();
    let rate = |window: &str| sweep(&lab, &format!("--vary gravity.2=-2,-4 --rate objects.ball.velocity@{window}"));
    rate("0.2..0.5").exits(0);
    let cells = column(&lab, "out/drop-sweep", "rate.objects.ball.velocity.2@0.2..0.5");
    assert_near(&cells.iter().map(|cell| cell.parse::<f64>().unwrap()).collect(), &[-2.0, -4.0], 1e-9);
    rate("0.1..0.4").exits(2).complains(&["--rate", "sample at 0.1 s"]);
    rate("0.4..0.2").exits(2).complains(&["earlier time first"]);
}

#[test]
fn a_warning_names_its_member() {
    let lab = lab();
    sweep(&lab, "--vary objects.ball.position.2=9,-3")
        .exits(0)
        .complains(&["warning: [2/2] objects.ball.position.2=-3: "]);
}

#[test]
fn the_mean_of_a_falling_speed_is_that_in_the_middle_of_its_window() {
    let lab = lab();
    let speed = "objects.ball.velocity.2";
    // The last interval, from 0.4 s to the end at 0.5 s, is half as long as the others.
    sweep(&lab, &format!("--vary gravity.2=-0.3..-0.1:0.1 --out s --mean {speed}@0..0.4 --mean {speed}@0.2.."))
        .exits(0);
    assert_eq!(column(&lab, "s", "set.gravity.2"), ["-0.3", "-0.2", "-0.1"]);
    assert!(column(&lab, "s", "member")[1].starts_with("gravity--0.2_"));
    for (window, middle) in [("0..0.4", 0.2), ("0.2..", 0.35)] {
        let means = numbers_in(&lab, "s/summary.csv", &format!("mean.{speed}@{window}"));
        assert_near(&means, &[-0.3, -0.2, -0.1].map(|gravity| gravity * middle), 1e-9);
    }
}

#[test]
fn seeds_give_a_mean_and_a_deviation_however_the_work_is_shared() {
    let lab = lab();
    let hills = json!({"noise": {"wavelength": 3}, "size": [9, 9], "samples": [10, 10], "height_range": [0, 2]});
    let post = json!({"name": "post", "shape": {"type": "sphere", "radius": 1}, "position": [4, 4, 1],
                      "above_ground": true});
    lab.scene("drop.json", &json!({"steps": 0, "terrain": hills, "objects": [post]}));
    let height = "objects.post.position.2";
    let plan = format!("--vary objects.post.shape.radius=1,-1 --seeds 1..3 --value {height} --value step --out");
    let done = sweep(&lab, &format!("{plan} whole")).exits(2);
    assert_holds(&done.stderr, &[&lab.text("whole/seeds.csv")]);

    let heights: Vec<f64> = column(&lab, "whole", height)[..3].iter().map(|cell| cell.parse().unwrap()).collect();
    let mean = heights.iter().sum::<f64>() / 3.0;
    let deviation = (heights.iter().map(|height| (height - mean).powi(2)).sum::<f64>() / 2.0).sqrt();
    assert!(deviation > 0.01, "{heights:?}");
    let over_seeds = |name: &str| cells(&lab, "whole/seeds.csv", name);
    assert_eq!([over_seeds("set.objects.post.shape.radius"), over_seeds("seeds")], [["1", "-1"], ["3", "0"]]);
    assert_eq!(over_seeds("step.deviation"), ["0.0", ""]);
    for (figure, wanted) in [("mean", mean), ("deviation", deviation)] {
        assert_near(&json!(over_seeds(&format!("{height}.{figure}"))[0].parse::<f64>().unwrap()), &[wanted], 1e-12);
    }

    for more in ["--shard 2/2", "--shard 1/2", "--merge"] {
        sweep(&lab, &format!("{plan} shards {more}")).exits(2);
    }
    assert_eq!(lab.text("shards/seeds.csv"), lab.text("whole/seeds.csv"));

    // An earlier table must not outlive its sweep, but a file of the user's does.
    sweep(&lab, "--seeds 1 --merge --out shards").exits(1);
    assert!(!lab.path("shards/seeds.csv").exists());
    lab.write("whole/seeds.csv", "mine");
    sweep(&lab, &format!("{plan} whole")).exits(2).complains(&["whole/seeds.csv", "--out"]);
    sweep(&lab, "--seeds 1 --merge --out whole").exits(1);
    assert_eq!(lab.text("whole/seeds.csv"), "mine");
}

#[test]
fn a_slip_in_a_column_is_refused_before_any_member_runs() {
    let lab = lab();
    let slips = [
        ("--value object.bal.velocty.2", "Did you mean \"objects.ball.velocity.2\"?"),
        ("--value ball.spin", "Did you mean \"objects.ball.spin\"?"),
        ("--value objects.crate", "Use one of: objects.ball"),
        ("--value objects.ball.7", "objects.ball.position"),
        ("--value objects.ball.position.3", "indices 0 to 2"),
        ("--value objects.ball.rotation", "no such value"),
        ("--value time.0", "Remove the index"),
        ("--rate events.colect@0..0.2", "Did you mean \"events.collect\"?"),
        ("--value time@0.3", "at 0.2 s and 0.4 s"),
        ("--mean time@0.2..0.6", "ends at 0.5 s"),
        ("--mean time@0.5..", "starts and ends at 0.5 s"),
        ("--value time@0.4 --steps 30", "ends at 0.3 s"),
        ("--value time@0..0.2", "--mean"),
    ];
    for (slip, mend) in slips {
        sweep(&lab, &format!("--seeds 1..2 {slip}")).exits(2).complains(&[mend]);
    }
    assert!(!lab.path("out").exists());
}

#[test]
fn a_column_needs_only_one_member_that_has_it() {
    let lab = lab();
    let columns = "--value objects.rock.mass --value time@0.3 --value hash --value events --value objects";
    sweep(&lab, &format!("--zip --vary objects.0.name=ball,rock --vary report.every=20,10 --out s {columns}")).exits(0);
    for name in ["objects.rock.mass", "time@0.3"] {
        assert_eq!(Vec::from_iter(column(&lab, "s", name).iter().map(String::is_empty)), [true, false], "{name}");
    }
}

#[test]
fn the_figures_of_measures_are_known_before_a_run() {
    let lab = Lab::new();
    let grain = json!({"name": "sand", "radius": 0.1, "positions": [[0, 0, 0]]});
    let core = json!({"name": "core", "type": "bulk", "region": {"min": [-1, -1, -1], "max": [1, 1, 1]}});
    lab.scene("drop.json", &json!({"particles": [grain], "measures": [core]}));
    let try_out = |path: &str| sweep(&lab, &format!("--seeds 1 --dry-run --value measures.{path}"));
    for path in ["core", "core.stress", "core.stress.2", "core.stress.2.2", "core.count.sand"] {
        try_out(path).exits(0);
    }
    try_out("cor.stres.2.2").exits(2).complains(&["\"measures.core.stress.2.2\"?"]);
    try_out("core.stress.3").exits(2).complains(&["measures.core.stress.2"]);
    try_out("core.stress.2.3").exits(2).complains(&["indices 0 to 2"]);
}
