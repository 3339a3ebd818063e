//! The same workloads under criterion, named `WORKLOAD/LIBRARY[/FORM]`. Checksums are the binary's business.

use std::time::{Duration, Instant};

use cogline_bench_harness::workloads::{self, Sampling};
use cogline_bench_harness::{Case, Setup, heap};
use criterion::{Criterion, SamplingMode};

fn time(case: &mut Case, passes: u64) -> Duration {
    let start = Instant::now();
    case.run(passes);
    start.elapsed()
}

fn main() {
    heap::keep_warm();
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let roster = cogline_benches::roster();
    for workload in workloads::ALL {
        let setup = Setup { size: workload.size, threads: cogline_benches::available_threads() };
        let mut group = criterion.benchmark_group(workload.name);
        group.sampling_mode(SamplingMode::Flat);
        for contender in roster.contenders(workload) {
            // Built on first use, so that a filtered run builds only its own worlds.
            let mut kept = None;
            let name = format!("{}/{}", contender.library, contender.form);
            group.bench_function(name.trim_end_matches('/'), |bencher| {
                if workload.sampling == Sampling::FreshWorld {
                    bencher.iter_custom(|passes| (0..passes).map(|_| time(&mut contender.build(setup), 1)).sum());
                } else {
                    let case = kept.get_or_insert_with(|| contender.build(setup));
                    bencher.iter_custom(|passes| time(case, passes));
                }
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
