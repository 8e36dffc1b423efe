//! Finds the functions of a workspace, and the members that a run is about.

use anyhow::Result;

use super::{Member, Roll, Status, Workspace, patterns};
use crate::change::Base;
use crate::config::Settings;
use crate::domain::Function;
use crate::run::targets::{Filter, narrow, reach};
use crate::run::{FirstPrompt, Machine, Order, Workbench};

pub const NONE_CHOSEN: &str = "none of its functions is chosen";

impl Workspace {
    /// `given`, with the patterns that hold for a member.
    pub(super) fn aimed_at(&self, member: &Member, given: &Settings) -> Settings {
        let choose = |list: fn(&Settings) -> &Vec<String>| match list(&member.settings) {
            own if !own.is_empty() && list(given).is_empty() => own.clone(),
            _ if list(given).is_empty() => patterns::within(&member.name, list(&self.settings)),
            _ => patterns::within(&member.name, list(given)),
        };
        let (functions, exclude) = (choose(|one| &one.functions), choose(|one| &one.exclude));
        Settings { functions, exclude, ..given.clone() }
    }

    /// Loads members, and gives each that can be loaded with those of its functions that are wanted.
    async fn search<'a>(
        &self,
        members: Vec<&'a Member>,
        given: &Settings,
        base: Option<&Base>,
        machine: &Machine,
        roll: &mut Roll,
    ) -> Result<Vec<(&'a Member, Vec<Function>)>> {
        let whole = given.clone().or(self.settings.clone());
        let filter = Filter::new(&whole.functions, &whole.exclude)?;
        let (mut found, mut all, mut has_match) = (Vec::new(), Vec::new(), false);
        // To find nothing in a few of them, such as a site that has changed, is no error.
        let is_all = members.len() == self.members.len();
        for member in members {
            let framework = given.framework.or(member.settings.framework).or(whole.framework);
            let machine = &self.machine_for(member, machine);
            let explored = async {
                let Workbench { language, .. } =
                    Workbench::open(&member.path, framework, machine).await?;
                let functions = language.explore(&machine.progress).await?;
                anyhow::Ok((functions, base.map(|base| reach(base, &language)).transpose()?))
            };
            match explored.await {
                Ok((functions, reach)) => {
                    all.extend(functions.iter().cloned());
                    let Settings { functions: wanted, exclude, .. } = self.aimed_at(member, given);
                    // Its only error is that nothing matches.
                    let chosen = Filter::new(&wanted, &exclude)?.apply(functions).ok();
                    has_match |= chosen.is_some();
                    let mut chosen = chosen.unwrap_or_default();
                    chosen.retain(|one| reach.as_ref().is_none_or(|reach| reach.holds(one)));
                    found.push((member, chosen));
                }
                Err(error) => roll.skip(member, error, machine),
            }
        }
        if is_all && found.is_empty() {
            roll.fail_if_any()?;
        } else if is_all && !has_match {
            filter.apply(all)?;
        }
        Ok(found)
    }

    /// With their places from the root.
    pub async fn explore(&self, given: &Settings, machine: &Machine) -> Result<Vec<Function>> {
        let members = self.members.iter().collect();
        let found = self.search(members, given, None, machine, &mut Roll::default()).await?;
        let located = found.into_iter().flat_map(|(member, functions)| {
            functions.into_iter().map(|mut function| {
                function.location.iter_mut().for_each(|span| member.locate(&mut span.path));
                function
            })
        });
        Ok(located.collect())
    }

    /// The members that are to share the budget, each with how much there is to do in it. A run
    /// about a few functions must know where those are, or their member would get too little.
    pub(super) async fn concerned(
        &self,
        order: &Order,
        machine: &Machine,
        roll: &mut Roll,
    ) -> Result<Vec<(&Member, u64)>> {
        let names_some =
            !order.settings.functions.is_empty() || !self.settings.functions.is_empty();
        if !names_some && order.since.is_none() {
            return Ok(self.members.iter().map(|member| (member, member.contents.bytes)).collect());
        }
        let base =
            order.since.as_ref().map(|since| Base::find(&self.root, Some(since))).transpose()?;
        let mut changed = Vec::new();
        for member in &self.members {
            if base.as_ref().is_some_and(|base| !member.is_touched(base)) {
                roll.parts.push(member.left(Status::Skipped, "nothing in it has changed"));
            } else {
                changed.push(member);
            }
        }
        let mut concerned = Vec::new();
        for (member, functions) in
            self.search(changed, &order.settings, base.as_ref(), machine, roll).await?
        {
            match narrow(functions, None).len() {
                0 => roll.parts.push(member.left(Status::Skipped, NONE_CHOSEN)),
                count => concerned.push((member, count as u64)),
            }
        }
        Ok(concerned)
    }

    pub(super) fn order_for(&self, member: &Member, order: &Order) -> Order {
        Order {
            path: member.path.clone(),
            workspace: Some(self.root.clone()),
            settings: self.aimed_at(member, &order.settings),
            ..order.clone()
        }
    }

    pub async fn first_prompts(
        &self,
        order: &Order,
        machine: &Machine,
    ) -> Result<Vec<FirstPrompt>> {
        let (mut roll, mut prompts) = (Roll::default(), Vec::new());
        let members = self.concerned(order, machine, &mut roll).await?;
        for &(member, _) in &members {
            let machine = &self.machine_for(member, machine);
            match crate::run::first_prompts(self.order_for(member, order), machine).await {
                Ok(own) => prompts.extend(own),
                Err(error) => roll.skip(member, error, machine),
            }
        }
        if prompts.is_empty() && !members.is_empty() {
            roll.fail_if_any()?;
        }
        Ok(prompts)
    }
}
