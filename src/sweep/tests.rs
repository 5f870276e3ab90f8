use serde_json::json;

use super::*;
use crate::text::damage::{assert_refused, feed};

fn plan(parameters: &[&str], zip: bool, seeds: Option<&str>) -> Result<Vec<Member>, String> {
    let parameters = parameters.iter().map(|parameter| Parameter::parse(parameter)).collect::<Result<Vec<_>, _>>()?;
    members(&parameters, zip, seeds.map(Parameter::seeds).transpose()?.as_ref())
}

fn settings(members: &[Member]) -> Vec<String> {
    members.iter().map(|member| member.settings().join(" ")).collect()
}

#[test]
fn lists_hold_ranges_words_and_json() {
    let values = Parameter::parse(r#"a=-1..1, 0.5,hertz,[1,2],"x,\"y",../bed.csv"#).unwrap().values;
    assert_eq!(json!(values), json!([-1, 0, 1, 0.5, "hertz", [1, 2], "x,\"y", "../bed.csv"]));
}

#[test]
fn a_range_with_a_step_gives_the_values_that_would_be_typed() {
    let pairs = [
        ("0.1..0.7:0.1", "0.1,0.2,0.3,0.4,0.5,0.6,0.7"),
        ("-0.3..0.3:0.15", "-0.3,-0.15,0,0.15,0.3"),
        ("0.5..2.2:0.5", "0.5,1,1.5,2"),
        ("1e6..3e6:1e6,1e-9..2e-9:5e-10", "1000000,2e6,3e6,1e-9,1.5e-9,2e-9"),
        ("0..20:10", "0,10,20"),
        ("9007199254740993..9007199254740994", "9007199254740993,9007199254740994"),
    ];
    for (range, list) in pairs {
        let members = |values: &str| plan(&[&format!("a={values}")], false, None).unwrap();
        assert_eq!(members(range), members(list));
    }
}

#[test]
fn members_are_every_combination_or_go_together() {
    let crossed = plan(&["a=1,2", "b=3,4"], false, None).unwrap();
    assert_eq!(settings(&crossed), ["a=1 b=3", "a=1 b=4", "a=2 b=3", "a=2 b=4"]);
    let zipped = plan(&["a=1,2", "b=3,4"], true, Some("7..8")).unwrap();
    assert_eq!(settings(&zipped), ["a=1 b=3 seed=7", "a=1 b=3 seed=8", "a=2 b=4 seed=7", "a=2 b=4 seed=8"]);
}

#[test]
fn a_member_is_named_for_its_values_and_stays_in_its_folder() {
    let members = plan(&["objects.gate.position.2=0.5", "terrain.file=../a,..?a"], false, None).unwrap();
    assert!(members.iter().all(|member| member.name.starts_with("position-0.5_file-.._a_")), "{members:?}");
    assert_ne!(members[0].name, members[1].name);
}

#[test]
fn a_wrong_plan_is_refused() {
    assert_refused(plan(&["a=1,2", "b=3"], true, None), &["one length"]);
    assert_refused(plan(&["seed=1"], false, Some("2")), &["varied twice"]);
    assert_refused(plan(&["a=1,1.0"], false, None), &["a=1 comes up twice"]);
    assert_refused(plan(&["a=0.1..0.5"], false, None), &["whole numbers"]);
    assert_refused(plan(&["a=0..1:0"], false, None), &["step above 0"]);
    assert_refused(plan(&["a=0.5..0.1:0.1"], false, None), &["lower end first"]);
    assert_refused(plan(&["a=0..inf:1"], false, None), &["FIRST..LAST:STEP"]);
    assert_refused(plan(&["a=0...5:0.1"], false, None), &["FIRST..LAST:STEP"]);
    assert_refused(plan(&["a=0..1:1e-9"], false, None), &["limit"]);
    assert_refused(plan(&["a=0..1e300:1e-300"], false, None), &["too far apart"]);
    assert_refused(plan(&[], false, Some("0.5")), &["no seed"]);
    assert_refused(plan(&[], false, Some("0..9000000000000000000")), &["limit"]);
    assert_refused(plan(&["a=1..1000"], false, Some("1..1000")), &["limit"]);
}

#[test]
fn damaged_lists_never_panic() {
    feed(br#"a.0=1..3,0.1..3e-1:0.1,[1,2],"x""#, 1000, |bytes| {
        assert!(plan(&[&String::from_utf8_lossy(&bytes)], false, None).ok().is_none_or(|members| !members.is_empty()));
    });
}

fn shard(variables: &str) -> Result<String, String> {
    let value = |name: &str| {
        let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.find(|(key, _)| key.replace("ARRAY_", "SLURM_ARRAY_TASK_") == name).map(|(_, value)| value.to_owned())
    };
    Shard::from_environment(value).map(|shard| shard.to_string())
}

#[test]
fn the_share_comes_from_the_launcher() {
    const ARRAY: &str = "ARRAY_ID=14 ARRAY_MIN=10 ARRAY_MAX=16 ARRAY_STEP=2 ARRAY_COUNT=4";
    assert_eq!(shard("").unwrap(), "1/1");
    assert_eq!(shard("PMI_RANK=2 PMI_SIZE=3").unwrap(), "3/3");
    assert_eq!(shard("SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=4").unwrap(), "2/4");
    // A batch script is one process, however many tasks it has reserved.
    assert_eq!(shard("SLURM_PROCID=0 SLURM_NTASKS=4").unwrap(), "1/1");
    // So is a shell from `srun --pty`, though a launcher that is started in it has ranks of its own.
    const SHELL: &str = "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=40000";
    assert_eq!(shard(SHELL).unwrap(), "1/1");
    assert_eq!(shard(&format!("{SHELL} PMI_RANK=0 PMI_SIZE=4")).unwrap(), "1/1");
    assert_eq!(shard(&format!("{SHELL} PMI_RANK=0 PMI_SIZE=2")).unwrap(), "1/2");
    assert_eq!(shard(&format!("{SHELL} OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=4")).unwrap(), "1/4");
    assert_eq!(shard(ARRAY).unwrap(), "3/4");
    assert_eq!(shard(&format!("{ARRAY} OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2")).unwrap(), "6/8");
    assert_refused(shard("ARRAY_ID=5 ARRAY_MIN=2 ARRAY_MAX=5 ARRAY_COUNT=2"), &["--shard"]);
    assert_refused("0/4".parse::<Shard>(), &["from 1"]);
}
