//! `scree sweep`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::arguments::{DeviceArgs, SceneArgs, steps_from};
use super::exit::{BAD_INPUT, COULD_NOT_RUN, FAILED, INTERRUPTED};
use super::progress::Progress;
use super::{signals, terminal};
use crate::error::{Error, Result};
use crate::export::ExportFormat;
use crate::gpu::Needs;
use crate::report::words::count;
use crate::run::interrupt;
use crate::scene::Draft;
use crate::sweep::{self, ColumnChoice, MemberStatus, Parameter, Shard, Sweep, Tables, Turn};

const EXAMPLES: &str = "\
Examples:
  scree sweep hill.json --vary materials.sand.friction=0.2,0.4,0.6 --seeds 1..5 \\
      --value particles.sand.center_of_mass
  scree sweep hopper.json --vary objects.hopper.shape.radius_bottom=0.1,0.12,0.14 \\
      --rate sensors.exit.passed_mass@0.5..1
  scree sweep drum.json --vary materials.sand.friction=0.1..0.5:0.1 --seeds 1..5 \\
      --mean particles.sand.kinetic_energy@2..
  mpirun -n 4 scree sweep hill.json --seeds 1..100
  scree sweep hill.json --seeds 1..100 --shard 2/4
  scree sweep hill.json --seeds 1..100 --merge";

/// Run a scene over lists of values and seeds, into one table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("varied").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Run with each of these values, or of a range such as 1..5 or 0.1..0.5:0.1. May be repeated
    #[arg(long, value_name = "PATH=A,B,…", value_parser = Parameter::parse, group = "varied")]
    vary: Vec<Parameter>,
    /// Run with each of these seeds, and give means and deviations over them; a range includes both ends
    #[arg(long, value_name = "A..B,…", value_parser = Parameter::seeds, group = "varied")]
    seeds: Option<Parameter>,
    /// Step through the --vary lists together, rather than trying every combination
    #[arg(long)]
    zip: bool,
    /// Run up to this step instead of the scene's last
    #[arg(long, value_name = "N", value_parser = steps_from(0))]
    steps: Option<u64>,
    /// Put this reported value in the table, at the end or at a time. May be repeated [default: all, at the end]
    #[arg(long = "value", value_name = "PATH[@SECONDS]", value_parser = ColumnChoice::value)]
    values: Vec<ColumnChoice>,
    /// Put this reported value's change per second between two times in the table. May be repeated
    #[arg(long = "rate", value_name = "PATH@FROM..UNTIL", value_parser = ColumnChoice::rate)]
    rates: Vec<ColumnChoice>,
    /// Put this reported value's mean between two times in the table. May be repeated
    #[arg(long = "mean", value_name = "PATH@FROM..UNTIL", value_parser = ColumnChoice::mean)]
    means: Vec<ColumnChoice>,
    /// The output folder [default: out/<scene name>-sweep]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Draw each member's frames
    #[arg(long)]
    frames: bool,
    /// Export each member's results. May be repeated
    #[arg(long = "export", value_name = "FORMAT", value_delimiter = ',')]
    exports: Vec<ExportFormat>,
    #[command(flatten)]
    device: DeviceArgs,
    /// Run the Ith of N shares, from 1 [default: by MPI rank and Slurm array task, or else all]
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing, and make the table from the members that are in the folder
    #[arg(long, conflicts_with_all = ["shard", "dry_run"])]
    merge: bool,
    /// Run nothing, and list the members that would run
    #[arg(long)]
    dry_run: bool,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let sweep = plan(&args)?;
    let choices = [&args.values[..], &args.rates, &args.means].concat();
    sweep.check_choices(&choices)?;
    if args.merge {
        return Ok(exit_status(summarise(&sweep, &choices)?));
    }
    let launched = Shard::from_environment(|name| std::env::var(name).ok());
    let is_rank = launched.as_ref().is_ok_and(|shard| shard.is_rank);
    let shard = args.shard.map_or(launched, Ok).map_err(Error::Input)?;
    let Some(worst) = run_share(&sweep, shard, &args)? else {
        terminal::note("Interrupted. The same command goes on from the members that are finished");
        return Ok(INTERRUPTED.into());
    };
    if args.dry_run {
        return Ok(ExitCode::SUCCESS);
    }
    if sweep.is_complete() {
        summarise(&sweep, &choices)?;
    } else {
        terminal::note(format_args!("Shard {shard} is done. The last shard to end, or --merge, makes the table"));
    }
    if is_rank && worst != MemberStatus::Ok {
        terminal::warn(format_args!(
            "a member of shard {shard} failed. It exits with 0, or the launcher would end the other ranks. For the \
             sweep's exit status, repeat the command with --merge"
        ));
        return Ok(ExitCode::SUCCESS);
    }
    Ok(exit_status(worst))
}

fn plan(args: &Args) -> Result<Sweep> {
    let mut usual_name = args.scene.file.file_stem().unwrap_or_default().to_owned();
    usual_name.push("-sweep");
    let sweep = Sweep {
        draft: Draft::read(&args.scene.file)?.with(&args.scene.settings)?,
        steps: args.steps,
        members: sweep::members(&args.vary, args.zip, args.seeds.as_ref()).map_err(Error::Input)?,
        out: args.out.clone().unwrap_or_else(|| Path::new("out").join(usual_name)),
        frames: args.frames,
        exports: args.exports.clone(),
    };
    sweep.check()?;
    sweep.check_folder()?;
    Ok(sweep)
}

/// Runs what is not finished of this process's share, and gives the worst status in it; none if interrupted.
fn run_share(sweep: &Sweep, shard: Shard, args: &Args) -> Result<Option<MemberStatus>> {
    signals::catch();
    let mut gpu = None;
    let mut worst = MemberStatus::Ok;
    let mut left_to_others = Vec::new();
    for (index, member) in sweep.members.iter().enumerate().filter(|&(index, _)| shard.holds(index)) {
        let label = format!("[{}/{}] {}", index + 1, sweep.members.len(), member.settings().join(" "));
        if interrupt::is_requested() {
            return Ok(None);
        } else if let Some(record) = sweep.finished(member) {
            terminal::note(format_args!("{label}: already done"));
            worst = worst.max(record.status);
            continue;
        } else if args.dry_run {
            terminal::print(label)?;
            continue;
        }
        let device =
            gpu.take().map_or_else(|| args.device.open(Needs { frames: args.frames, ..Needs::COMPUTE }), Ok)?;
        let record = match sweep.run(member, &device, |scene| Progress::among_others(&label, scene.steps))? {
            Turn::Ended(record) => record,
            Turn::Interrupted => return Ok(None),
            Turn::InUse => {
                terminal::note(format_args!("{label}: its folder is in use by another run"));
                left_to_others.push(member);
                gpu = Some(device);
                continue;
            }
        };
        match record.status {
            MemberStatus::Ok => terminal::note(format_args!("{label}: done")),
            _ => terminal::note(format_args!("{label}: failed: {}", record.message)),
        }
        worst = worst.max(record.status);
        // An error may have lost the device, so the next member opens it anew.
        gpu = (record.status != MemberStatus::Error).then_some(device);
    }
    for member in left_to_others {
        worst = worst.max(sweep.record(member).map_or(MemberStatus::Error, |record| record.status));
    }
    Ok(Some(worst))
}

/// Writes the tables, prints them if their columns were chosen, and gives the worst status.
fn summarise(sweep: &Sweep, choices: &[ColumnChoice]) -> Result<MemberStatus> {
    let Tables { members, over_seeds, statuses } = sweep.summarise(choices)?;
    let with = |wanted| statuses.iter().filter(|&&status| status == wanted).count();
    let ok = with(MemberStatus::Ok);
    let missing = with(MemberStatus::Missing);
    let beside = over_seeds.as_ref().map(|table| format!(", and the means over seeds are in {}", table.path.display()));
    let ending = format!(
        "{}: {ok} ok, {} failed, {missing} missing. The table is in {}{}",
        count(statuses.len() as u64, "member"),
        statuses.len() - ok - missing,
        members.path.display(),
        beside.unwrap_or_default()
    );
    if choices.is_empty() {
        terminal::print(ending)?;
    } else {
        terminal::print(members.text)?;
        // Scripts read stdout as one table.
        if let Some(table) = over_seeds {
            terminal::note(format_args!("\nOver seeds:\n{}", table.text));
        }
        terminal::note(ending);
    }
    Ok(statuses.into_iter().max().unwrap_or(MemberStatus::Ok))
}

fn exit_status(worst: MemberStatus) -> ExitCode {
    match worst {
        MemberStatus::Ok => ExitCode::SUCCESS,
        MemberStatus::Failed | MemberStatus::Missing => FAILED.into(),
        MemberStatus::Refused => BAD_INPUT.into(),
        MemberStatus::Error => COULD_NOT_RUN.into(),
    }
}
