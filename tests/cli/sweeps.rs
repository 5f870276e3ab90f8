//! `scree sweep`.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::{Done, Lab, assert_near};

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
    let mut table = csv::Reader::from_path(lab.path(out).join("summary.csv")).unwrap();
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
