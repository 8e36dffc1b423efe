//! A run that uses up its fuel may only be slow, and one that goes wrong may suffer from what an
//! earlier one did. Before either is a finding, it runs with far more fuel on a fresh load.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Probe;
use super::encode::Look;
use super::program::Program;
use crate::domain::FindingKind;
use crate::probe::{Rule, Trace};

/// After so many false alarms of a kind, a function is not tried again.
const MOST_FALSE: u8 = 8;

/// By function and kind: the cost of the plainest finding, and how many alarms were false.
#[derive(Default)]
pub struct Alarms(BTreeMap<(usize, FindingKind), (Option<u32>, u8)>);

impl Probe<'_> {
    /// Takes away each finding, unless it is the plainest yet and a second run bears it out.
    pub(super) async fn confirm<'t>(
        &mut self,
        traced: impl Iterator<Item = (&'t Program, &'t mut Trace)>,
    ) -> Result<()> {
        let mut alarms = Vec::from_iter(traced.filter(|(_, trace)| trace.finding.is_some()));
        alarms.sort_by_key(|(_, trace)| trace.reading);
        for (program, trace) in alarms {
            let Some(finding) = trace.finding.take() else { continue };
            let key = (trace.function, finding.kind);
            let (mut plainest, mut false_ones) = *self.alarms.0.entry(key).or_default();
            if false_ones < MOST_FALSE && plainest.is_none_or(|cost| trace.reading < cost) {
                let again = self.execute(std::slice::from_ref(program), Look::Patient).await?;
                trace.finding = again.into_iter().find_map(|(again, _)| again.finding);
                // An earlier call that does not end is no fault of the last.
                if finding.kind == FindingKind::Hang && program.0.len() > 1 {
                    let before = Program(program.0[..program.0.len() - 1].to_vec());
                    let ran = self.execute(&[before], Look::Patient).await?;
                    trace.finding.take_if(|_| ran[0].0.rules.has(Rule::Unfinished));
                }
                match trace.finding {
                    Some(_) => plainest = Some(trace.reading),
                    None => false_ones += 1,
                }
                self.alarms.0.insert(key, (plainest, false_ones));
            }
        }
        Ok(())
    }
}
