//! The live part of one run: choose an input, make it, and judge what came of it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;

use super::aimed::{self, Means};
use super::campaign::{Campaign, Origin};
use super::graph::{Gain, Move};
use super::hands::{Hands, Sight};
use super::stall::{Progress, Stall};
use super::state::{Id, Look};
use super::step::Step;
use super::{Shared, Strategy, blind, pick};
use crate::device;
use crate::session::{self, Bounds, Driver, Halt, Live};

/// The most gestures in one run, which bounds its log and the prefixes that are cut from it.
const MOST_AIMED: usize = 400;
const MOST_BLIND: usize = 2000;
/// The most inputs of a state that count toward its frontier.
const MOST_PROSPECTS: usize = 64;
/// The least appeal of a tap straight after typing, whatever it did before.
const AFTER_TYPING: f64 = 6.0;

/// With a target, a list is rather read to its end for a telling row than tried row by row.
const SEARCHING: f32 = 20.0;

/// A place in a run's trace at which a state is to be saved.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub state: Id,
    pub life: usize,
    pub inputs: usize,
}

/// What the trace of a run does not tell.
#[derive(Default)]
pub(super) struct Notes {
    /// Where the live part began, and what the screen was there.
    pub arrival: Option<(Mark, Look)>,
    pub marks: Vec<Mark>,
    /// The input after which the app has not been seen.
    pub last: Option<Move>,
    pub has_gained: bool,
    pub has_new_state: bool,
    pub stall: Option<Stall>,
}

pub(super) struct Walk {
    pub shared: Arc<Shared>,
    pub random: Rng,
    pub origin: Origin,
    /// How many inputs the run has had, its plan's included.
    pub depth: usize,
    pub notes: Rc<RefCell<Notes>>,
}

impl Driver for Walk {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        let (shared, notes) = (Arc::clone(&self.shared), Rc::clone(&self.notes));
        let notes = &mut *notes.borrow_mut();
        let (strategy, patience) = {
            let campaign = shared.campaign();
            (campaign.strategy, campaign.patience())
        };
        let is_blind = strategy == Strategy::Random;
        let most = match self.origin {
            Origin::Seed(_) => 0,
            _ if is_blind => MOST_BLIND,
            _ => MOST_AIMED,
        };
        if !app.is_running() {
            shared
                .grants
                .iter()
                .try_for_each(|it| app.act(it.clone()))?;
        }
        let (mut hands, mut progress, mut has_typed) =
            (Hands::default(), Progress::new(patience), false);
        hands.take_over(app)?;
        for gestures in 0..=most {
            let sight = hands.look(app, is_blind);
            let mut campaign = shared.campaign();
            let made = std::mem::take(&mut hands.inputs);
            campaign.totals.inputs += made as u64;
            self.depth += made;
            let Some(sight) = sight? else {
                break;
            };
            let look = Look::of(&sight.glance.screen);
            let state = self.judge(&mut campaign, (&sight, &look), notes, &mut progress);
            if campaign.is_over() || gestures == most {
                break;
            }
            let steps = if is_blind {
                blind::choose(
                    &mut self.random,
                    whole(&sight, app.display()),
                    &shared.system,
                )
            } else {
                let (steps, made) = self.aim(
                    &mut campaign,
                    (&sight, &look),
                    (state, app.display()),
                    &mut has_typed,
                );
                notes.stall = progress.stall(&campaign.graph);
                if notes.stall.is_some() {
                    break;
                }
                notes.last = made;
                steps
            };
            campaign.totals.gestures += 1;
            drop(campaign);
            match hands.gesture(app, &steps) {
                // A phone refuses sensor readings and some broadcasts. The action is in the trace
                // by now, so the run ends here, and is blamed on it.
                Err(Halt::Error(session::Error::Device(device::Error::Refused { .. }))) => break,
                other => other?,
            }
        }
        Ok(())
    }
}

/// The part of the display that the app's windows lie in.
fn whole(sight: &Sight, display: Bounds) -> Bounds {
    let windows = &sight.glance.screen.windows;
    windows.first().map_or(display, |window| window.bounds)
}

impl Walk {
    fn judge(
        &self,
        campaign: &mut Campaign,
        (sight, look): (&Sight, &Look),
        notes: &mut Notes,
        progress: &mut Progress,
    ) -> Id {
        let mut made = notes.last.take();
        if let Some(made) = made.take_if(|_| sight.has_left) {
            campaign.graph.connect(&made, None, Gain::Nothing);
        }
        let seen = campaign.see(look, &sight.glance.blocks, made.as_ref(), self.depth);
        let mark = Mark {
            state: seen.state,
            life: sight.glance.life,
            inputs: sight.glance.inputs,
        };
        notes.arrival.get_or_insert_with(|| (mark, look.clone()));
        if seen.is_worth_saving && notes.marks.iter().all(|it| it.state != mark.state) {
            notes.marks.push(mark);
        }
        notes.has_gained |= seen.gain == Gain::NewCode;
        notes.has_new_state |= seen.gain == Gain::NewState;
        progress.note(seen.state, seen.gain == Gain::NewCode);
        seen.state
    }

    fn aim(
        &mut self,
        campaign: &mut Campaign,
        (sight, look): (&Sight, &Look),
        (state, display): (Id, Bounds),
        has_typed: &mut bool,
    ) -> (Vec<Step>, Option<Move>) {
        let mut offers = aimed::offers(&sight.glance.screen, look, &self.shared.system);
        if let Some(target) = &campaign.target {
            for offer in &mut offers {
                offer.prospect.weight *= match offer.words.split_once(' ') {
                    Some((_, name)) if offer.is_tap() => target.pull(name),
                    _ if offer.is_scroll() => SEARCHING,
                    _ => 1.0,
                };
            }
        }
        let graph = &mut campaign.graph;
        let appeals = offers.iter().map(|offer| {
            let appeal = graph.appeal(state, &offer.prospect);
            let may_submit = *has_typed && offer.is_tap();
            if may_submit {
                appeal.max(AFTER_TYPING)
            } else {
                appeal
            }
        });
        let chosen = pick(&mut self.random, appeals).map(|at| &offers[at]);
        let own = offers.iter().filter(|offer| !offer.is_system());
        let prospects = own.map(|offer| offer.prospect);
        graph.offer(state, prospects.take(MOST_PROSPECTS).collect());
        let (Some(offer), Some(known)) = (chosen, graph.states.get(&state)) else {
            return (vec![Step::Wait], None);
        };
        *has_typed = offer.is_typing();
        let steps = offer.steps(Means {
            random: &mut self.random,
            constants: &self.shared.constants,
            is_repeat: known.edges.contains_key(&offer.prospect.key),
            look,
            display,
        });
        let made = Move {
            from: state,
            wording: look.wording,
            prospect: offer.prospect,
            words: offer.words.clone(),
        };
        (steps, Some(made))
    }
}
