//! At the end of a turn: claims need evidence, and work beyond the light track needs a task.

use harness_core::{Digest, End, Result, TaskId, Triage};

use super::{Call, Host, Reaction, Ruling, Stop, context::one_line, session::Session};
use crate::{Harness, Unsupported};

const MOST_BLOCKS: u8 = 2;
/// With two lines for each, the reason stays within ten.
const MOST_CLAIMS: usize = 3;
const HELD: &str = "Harness held this turn.";

/// Whether a prompt is the reason for a block, which some hosts submit as if a person had.
pub(super) fn is_our_text(prompt: &str) -> bool {
    prompt.contains(HELD)
}

impl Call {
    pub(super) fn stop(
        &self,
        harness: &Harness,
        session: &mut Session,
        stop: &Stop,
    ) -> Result<Reaction> {
        // A prompt between two stops of one turn is some hook's, even if it is not ours.
        if std::mem::take(&mut session.prompted) && !stop.again {
            (session.blocks, session.heard) = (0, None);
        }
        session.prompts_in_doubt = true;
        let message = self.new_words(session, stop);
        let task = harness.current()?;
        let claims = harness.unsupported_claims(task.as_ref(), &message)?;
        let work = harness.work_without_task(session, task.as_ref())?;

        let is_unsettled = !claims.is_empty() || work.is_some();
        let send_back = is_unsettled && session.blocks < MOST_BLOCKS;
        harness.log_claims(self.host, task.as_ref(), &claims, send_back);
        if send_back {
            session.blocks += 1;
            return Ok(Ruling::Refuse(reason(&claims, work.as_ref())).into());
        }
        session.prompts_in_doubt = stop.scheduled_prompts;
        let warning = is_unsettled.then(|| unverified(&claims, work.as_ref()));
        let notices: Vec<String> =
            warning.into_iter().chain(self.show_gate(harness, session)?).collect();
        Ok(Reaction::telling("", notices.join("\n\n")))
    }

    /// The final message. After a block Gemini repeats what came before, which was judged already.
    fn new_words(&self, session: &mut Session, stop: &Stop) -> String {
        let message = stop.message.clone().or(session.message.take()).unwrap_or_default();
        if self.host != Host::Gemini {
            return message;
        }
        let heard = session.heard.replace((message.len(), Digest::of_all([&*message])));
        let rest = heard.and_then(|(length, digest)| {
            let (old, new) = message.split_at_checked(length)?;
            (Digest::of_all([old]) == digest && !new.trim().is_empty()).then_some(new)
        });
        rest.unwrap_or(&message).into()
    }
}

impl Harness {
    /// The track that this turn's own changes need, if it is not the light one and no task covers them.
    fn work_without_task(
        &self,
        session: &Session,
        task: Option<&TaskId>,
    ) -> Result<Option<Triage>> {
        let Some(turn) = &session.turn else { return Ok(None) };
        let last = task.map(|task| self.state(task)).transpose()?;
        // Giving up is an honest end, whatever it leaves behind.
        let is_covered = last.as_ref().is_some_and(|last| {
            last.end.is_none_or(|end| end == End::Abandoned && last.at >= turn.began)
        });
        if is_covered { Ok(None) } else { self.heavy_work_since(turn) }
    }
}

fn reason(claims: &[Unsupported], work: Option<&Triage>) -> String {
    let mut lines = vec![HELD.to_owned()];
    for found in claims.iter().take(MOST_CLAIMS) {
        lines.push(format!("- {}", objection(found)));
        lines.push(format!("  To settle it: {}", one_line(&found.settle, 200)));
    }
    if let Some(work) = work {
        lines.push(format!("- {}", no_task(work)));
        lines.push(
            "  To settle it: open a task that covers them with `harness start`; the work is kept."
                .into(),
        );
    }
    if !claims.is_empty() {
        lines.push("Get the evidence, or say plainly what is not verified.".into());
    }
    lines.join("\n")
}

fn unverified(claims: &[Unsupported], work: Option<&Triage>) -> String {
    let points = claims.iter().take(MOST_CLAIMS).map(objection).chain(work.map(no_task));
    points.fold("Harness: this turn ended unverified.".into(), |text, point| {
        format!("{text}\n- {point}")
    })
}

fn objection(found: &Unsupported) -> String {
    format!("\"{}\": {}", one_line(&found.claim.sentence, 200), one_line(&found.why, 300))
}

fn no_task(work: &Triage) -> String {
    format!(
        "This turn's changes need the {} track, and no task is open: {}",
        work.track,
        one_line(&work.reasons.join("; "), 300)
    )
}
