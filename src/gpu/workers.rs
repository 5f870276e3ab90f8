//! Gives each of lavapipe's compute threads a core of its own, as `mpirun` does for its ranks.
//!
//! They sleep between dispatches. Linux often wakes two on one core and leaves another idle until the dispatch is over.

use std::sync::atomic::{AtomicU32, Ordering};
use std::{fs, io, panic, thread};

use rustix::thread::{CpuSet, Pid, sched_getaffinity, sched_setaffinity};

/// Calls `open`, and spreads the threads that the driver starts meanwhile over the cores.
pub fn with_workers_spread<T: Send>(open: impl FnOnce() -> T + Send, is_lavapipe: fn(&T) -> bool) -> io::Result<T> {
    static OPENED: AtomicU32 = AtomicU32::new(0);
    // A thread takes the name of the one that starts it, and lavapipe renames all but its compute and queue threads.
    let name = format!("vulkan-{}", OPENED.fetch_add(1, Ordering::Relaxed));
    thread::scope(|scope| {
        let opener = thread::Builder::new().name(name.clone()).spawn_scoped(scope, || {
            let opened = open();
            if is_lavapipe(&opened) {
                // Where this is not allowed, the run is only slower.
                let _ = spread(&name);
            }
            opened
        })?;
        Ok(opener.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

fn spread(name: &str) -> io::Result<()> {
    let allowed = sched_getaffinity(None)?;
    let cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    let mut threads = threads_named(name)?;
    threads.retain(|&thread| thread != rustix::thread::gettid());
    // With fewer workers than cores, every process would crowd onto the first ones.
    if threads.len() != cores.len() + 1 {
        return Ok(());
    }
    for (thread, &core) in threads.into_iter().zip(cores.iter().cycle()) {
        let mut own = CpuSet::new();
        own.set(core);
        sched_setaffinity(Some(thread), &own)?;
    }
    Ok(())
}

/// In the order in which they started.
fn threads_named(name: &str) -> io::Result<Vec<Pid>> {
    let tasks = fs::read_dir("/proc/self/task")?.flatten();
    let named = tasks.filter(|task| fs::read_to_string(task.path().join("comm")).is_ok_and(|own| own.trim() == name));
    let mut ids: Vec<i32> = named.filter_map(|task| task.file_name().to_str()?.parse().ok()).collect();
    ids.sort_unstable();
    Ok(ids.into_iter().filter_map(Pid::from_raw).collect())
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier};

    use super::*;

    /// How many cores each of `count` threads may use once they have been spread, and the first of those.
    fn cores_of(count: usize) -> Vec<(u32, Option<usize>)> {
        let spread = Arc::new(Barrier::new(count + 1));
        let worker = |_| {
            let spread = spread.clone();
            thread::spawn(move || {
                spread.wait();
                let own = sched_getaffinity(None).unwrap();
                (own.count(), (0..CpuSet::MAX_CPU).find(|&core| own.is_set(core)))
            })
        };
        let workers = with_workers_spread(|| (0..count).map(worker).collect::<Vec<_>>(), |_| true).unwrap();
        spread.wait();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    }

    #[test]
    fn only_a_full_pool_is_spread_and_the_caller_stays_free() {
        let cores = sched_getaffinity(None).unwrap().count();
        let mut pool = cores_of(cores as usize + 1).split_off(1);
        assert!(pool.iter().all(|&(count, _)| count == 1));
        pool.sort_unstable();
        pool.dedup();
        assert_eq!(pool.len(), cores as usize);
        assert!(cores_of(cores as usize).iter().all(|&(count, _)| count == cores));
        assert_eq!(sched_getaffinity(None).unwrap().count(), cores);
    }
}
