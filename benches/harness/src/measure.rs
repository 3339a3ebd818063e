//! Times the contenders of one workload side by side.
//!
//! Samples are interleaved: every contender takes its first, then every contender its second, so a noisy moment or a
//! change of clock speed falls on all alike. Each does the same number of passes, so their checksums must be equal.

use std::fmt;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::case::Outcome;
use crate::workloads::Sampling;
use crate::{Case, Contender, Setup, Workload};

/// The other contenders have just emptied the caches, and the last level takes more than one pass to fill.
const WARMING_PASSES: u64 = 4;

/// How long to measure for.
#[derive(Clone, Copy, Debug)]
pub enum Effort {
    /// One sample of one pass: enough to compare checksums.
    Once,
    /// So many samples.
    Samples(u32),
}

/// One library's result on one workload.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Measurement {
    /// The workload's name.
    pub workload: String,
    /// The library's name.
    pub library: String,
    /// Nanoseconds for each entity or operation, in the fastest sample.
    pub ns: f64,
    /// The hash of the result, in hexadecimal.
    pub checksum: String,
    /// Which of the library's forms it is, if it has several.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub form: String,
    /// The number of entities.
    #[serde(default)]
    pub size: u32,
    /// How far the median sample is above the fastest, as a fraction.
    #[serde(default)]
    pub spread: f64,
    /// The heap that the world held at the end, divided by `size`.
    #[serde(default)]
    pub bytes: Option<f64>,
}

/// The contenders of a workload did not all make the same result.
#[derive(Debug)]
pub struct ChecksumMismatch(Vec<Measurement>);

impl fmt::Display for ChecksumMismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the checksums of `{}` differ, so its libraries did not do the same work", self.0[0].workload)?;
        self.0.iter().try_for_each(|row| write!(f, "\n  {}  {} {}", row.checksum, row.library, row.form))
    }
}

impl std::error::Error for ChecksumMismatch {}

/// Times `contenders`, checks that all agree, and returns a row for each.
pub fn measure(
    workload: &Workload,
    contenders: &[&Contender],
    setup: Setup,
    effort: Effort,
) -> Result<Vec<Measurement>, ChecksumMismatch> {
    let mut trials: Vec<Trial> = contenders.iter().map(|contender| Trial::new(contender)).collect();
    let samples = match effort {
        Effort::Once => 1,
        Effort::Samples(samples) => samples.max(1),
    };
    for _ in 0..samples {
        for trial in &mut trials {
            trial.sample(workload.sampling, setup, effort);
        }
    }
    let rows: Vec<Measurement> = trials.into_iter().map(|trial| trial.finish(setup)).collect();
    if rows.iter().any(|row| row.checksum != rows[0].checksum) {
        return Err(ChecksumMismatch(rows));
    }
    Ok(rows)
}

/// Keeps each library's fastest form of each workload at each size.
pub fn fastest_forms(rows: Vec<Measurement>) -> Vec<Measurement> {
    let mut fastest: Vec<Measurement> = Vec::new();
    for row in rows {
        match fastest
            .iter_mut()
            .find(|best| (&best.library, &best.workload, best.size) == (&row.library, &row.workload, row.size))
        {
            Some(best) if row.ns < best.ns => *best = row,
            Some(_) => {}
            None => fastest.push(row),
        }
    }
    fastest
}

struct Trial<'a> {
    contender: &'a Contender,
    case: Option<Case>,
    samples_ns: Vec<f64>,
}

impl<'a> Trial<'a> {
    fn new(contender: &'a Contender) -> Self {
        Self { contender, case: None, samples_ns: Vec::new() }
    }

    fn sample(&mut self, sampling: Sampling, setup: Setup, effort: Effort) {
        if sampling == Sampling::FreshWorld {
            self.case = None;
        }
        let case = self.case.get_or_insert_with(|| self.contender.build(setup));
        let passes = match (sampling, effort) {
            (Sampling::Repeat { operations }, Effort::Samples(_)) => {
                let passes = (operations / case.operations()).max(1);
                case.run(passes.min(WARMING_PASSES));
                passes
            }
            _ => 1,
        };
        let start = Instant::now();
        case.run(passes);
        self.samples_ns.push(start.elapsed().as_nanos() as f64 / (passes * case.operations()) as f64);
    }

    fn finish(mut self, setup: Setup) -> Measurement {
        let Outcome { checksum, bytes } = self.case.expect("a trial takes at least one sample").finish();
        self.samples_ns.sort_by(f64::total_cmp);
        let ns = self.samples_ns[0].max(f64::MIN_POSITIVE);
        Measurement {
            workload: self.contender.workload.into(),
            library: self.contender.library.into(),
            ns,
            checksum: format!("{checksum:016x}"),
            form: self.contender.form.into(),
            size: setup.size,
            spread: (self.samples_ns[self.samples_ns.len() / 2] / ns - 1.0).max(0.0),
            bytes: bytes.map(|bytes| bytes as f64 / f64::from(setup.size)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use super::*;
    use crate::Roster;

    const COUNT: Workload = Workload::new("count", "", 1, Sampling::Repeat { operations: 3 });
    const SETUP: Setup = Setup { size: 1, threads: 1 };

    fn counting_by(step: u64) -> impl Fn(Setup) -> Case {
        move |_| Case::new(0, 1, move |count| *count += step, |count| *count)
    }

    #[test]
    fn a_form_that_does_other_work_fails_the_run_by_name() {
        let mut roster = Roster::default();
        roster.library("honest").case(&COUNT, counting_by(1));
        roster.library("honest").form("shortcut").case(&COUNT, counting_by(2));
        let error = measure(&COUNT, &roster.contenders(&COUNT), SETUP, Effort::Once).unwrap_err();
        assert!(error.to_string().contains("0000000000000002  honest shortcut"), "{error}");
    }

    #[test]
    fn the_checksum_covers_every_pass_and_a_fresh_world_gets_one() {
        let mut roster = Roster::default();
        roster.library("only").case(&COUNT, counting_by(1));
        let checksum = |sampling| {
            let rows = measure(&Workload { sampling, ..COUNT }, &roster.contenders(&COUNT), SETUP, Effort::Samples(2));
            u64::from_str_radix(&rows.unwrap()[0].checksum, 16).unwrap()
        };
        assert_eq!(checksum(COUNT.sampling), 2 * (3 + 3));
        assert_eq!(checksum(Sampling::FreshWorld), 1);
    }

    #[test]
    fn libraries_take_their_samples_in_turn() {
        let order = Rc::new(RefCell::new(String::new()));
        let workload = Workload { sampling: Sampling::FreshWorld, ..COUNT };
        let mut roster = Roster::default();
        for library in ["a", "b"] {
            let order = Rc::clone(&order);
            roster.library(library).case(&workload, move |_| {
                Case::new(Rc::clone(&order), 1, move |order| order.borrow_mut().push_str(library), |_| 0)
            });
        }
        measure(&workload, &roster.contenders(&workload), SETUP, Effort::Samples(3)).unwrap();
        assert_eq!(*order.borrow(), "ababab");
    }

    #[test]
    fn a_library_is_reported_in_its_fastest_form() {
        let row = |form: &str, ns| Measurement { form: form.into(), ns, ..Measurement::default() };
        let fastest = fastest_forms(vec![row("slow", 3.0), row("fast", 1.0), row("middling", 2.0)]);
        assert_eq!(fastest.iter().map(|row| &row.form).collect::<Vec<_>>(), ["fast"]);
    }
}
