//! The workflows that come with Harness.

/// What a verification must show.
const VERIFIED: [&str; 7] = [
    "in-scope",
    "changed",
    "reproduced",
    "checks-pass",
    "criteria-met",
    "coverage-kept",
    "layers-covered",
];

/// What an acceptance needs.
const ACCEPTABLE: [&str; 4] = ["fresh", "in-scope", "reported", "limits-stated"];

crate::workflow! {
    /// The standard pipeline: G0, baseline, implement, verify, report, G1.
    pub mod standard {
        tracks {
            Light: Implementing, gates [];
            Standard: AwaitingApproval, gates [AwaitingApproval, AwaitingAcceptance];
            Full: AwaitingApproval, gates [AwaitingApproval, AwaitingAcceptance];
        }

        /// G0: a person has yet to approve the contract.
        AwaitingApproval("g0").gate("approve") {
            approve -> enum Approved {
                Implementing.when(["alternatives-listed", "has-baseline"]),
                AwaitingBaseline.when("alternatives-listed"),
            }
            reject -> AwaitingApproval;
            close -> NoChange;
        }
        /// The checks have yet to show the state before the change.
        AwaitingBaseline("baseline")
            .writes(Writes::Tests)
            .goal("Write the tests that show the problem. Leave product code as it is.")
        {
            baseline -> Implementing.when(["in-scope", "reproduced"]);
            close -> NoChange;
        }
        /// The agent is at work.
        Implementing("implement")
            .writes(Writes::Scope)
            .goal("Make the change that meets the criteria, inside the scope.")
        {
            verify -> Verifying => AwaitingReport;
            baseline -> Implementing.when(["in-scope", "reproduced"]);
            close -> NoChange;
        }
        /// The checks are being judged. No task rests here.
        Verifying("verify").transient() {
            verify -> AwaitingReport.when(super::VERIFIED), else Implementing;
        }
        /// The change is verified, and has no report yet.
        AwaitingReport("report").writes(Writes::Scope).goal("Sum up what was done, and what was not.") {
            report -> enum Reported {
                Accepted.on([Track::Light]).when(["fresh", "in-scope"]),
                AwaitingAcceptance.on([Track::Standard, Track::Full]).when(["fresh", "in-scope", "reviewed"]),
            }
            verify -> Verifying => AwaitingReport;
        }
        /// G1: a person has yet to accept the result.
        AwaitingAcceptance("g1").gate("accept").writes(Writes::Scope) {
            accept -> Accepted.when(super::ACCEPTABLE);
            reject -> Implementing;
            verify -> Verifying => AwaitingReport;
            report -> AwaitingAcceptance.when(["fresh", "in-scope"]);
        }
        /// The work stands.
        Accepted("accepted").end(End::Accepted) {}
        /// The problem was not there.
        NoChange("no_change").end(End::NoChange) {}
    }
}

crate::workflow! {
    /// For unfamiliar code: look first, plan, and only then ask for approval.
    pub mod survey {
        tracks {
            Standard: Discovering, gates [AwaitingConfirmation, AwaitingAcceptance];
            Full: Discovering, gates [AwaitingConfirmation, AwaitingAcceptance];
        }

        /// The agent is finding where the behaviour lives.
        Discovering("discovery").goal("Find the code, tests and documents involved. Say what you found.") {
            discover -> Surveying.when("explained");
            close -> NoChange;
        }
        /// The agent is finding what others rely on.
        Surveying("contract_survey")
            .goal("List the APIs, schemas and formats that others rely on here, and which would change.")
        {
            survey -> Planning.when("explained");
        }
        /// The contract has yet to get its plan.
        Planning("plan").goal("Amend the contract with plan steps, each paired with a check.") {
            plan -> AwaitingConfirmation.when("planned");
        }
        /// A person has yet to confirm the contract and its plan.
        AwaitingConfirmation("confirm").gate("approve") {
            approve -> Implementing.when(["planned", "alternatives-listed"]);
            reject -> Planning;
            close -> NoChange;
        }
        /// The agent is at work.
        Implementing("implement").writes(Writes::Scope).goal("Carry out the plan, inside the scope.") {
            verify -> Verifying => RefreshingDocs;
            baseline -> Implementing.when(["in-scope", "reproduced"]);
        }
        /// The checks are being judged. No task rests here.
        Verifying("verify").transient() {
            verify -> RefreshingDocs.when(super::VERIFIED), else Implementing;
        }
        /// The documents have yet to catch up.
        RefreshingDocs("refresh_docs")
            .writes(Writes::Docs)
            .goal("Bring the documents up to date with the change, then sum up the work.")
        {
            report -> AwaitingAcceptance.when(["fresh", "in-scope", "reviewed"]);
            verify -> Verifying => RefreshingDocs;
        }
        /// A person has yet to accept the report.
        AwaitingAcceptance("report").gate("accept").writes(Writes::Scope) {
            accept -> Accepted.when(super::ACCEPTABLE);
            reject -> Implementing;
            verify -> Verifying => RefreshingDocs;
        }
        /// The work stands.
        Accepted("accepted").end(End::Accepted) {}
        /// The problem was not there.
        NoChange("no_change").end(End::NoChange) {}
    }
}
