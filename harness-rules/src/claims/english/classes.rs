//! The English vocabulary. Contractions are already spelled out, and "am" is "are".

use crate::claims::words::Class;

macro_rules! classes {
    ($($(#[$doc:meta])* $name:ident = $words:literal;)*) => {
        $($(#[$doc])* pub(super) static $name: Class = Class::new($words);)*
    };
}

// Grammar.
classes! {
    DETERMINER = "the a an this these those all both every each my our your its their any";
    INDEFINITE = "a an any each";
    /// Begins a noun phrase that is about fewer than all.
    PARTITIVE = "most some many few several half other others remaining rest almost nearly only
        first second third neither no none either another old";
    PREPOSITION = "in on for under across over from against after including with without of at via
        to into inside within through throughout during since per around between as behind about
        by using following";
    RELATIVE = "that which where i we you causing affecting covering reported described mentioned
        touched added requested listed related when";
    COPULA = "is are was were been has have got remain remains stay stays look looks";
    ADVERB = "now still also again then all both each finally already just fully completely
        entirely indeed consistently reliably actually definitely properly correctly officially
        successfully locally here too perfectly totally currently really quickly once_more
        once_again as_well for_good first_time twice today overall unchanged everywhere end-to-end
        so_far every_time each_time both_times this_time either whatsoever at_all at_last anymore";
    NEGATION = "not never neither nor nothing none hardly nowhere no_longer";
    MODAL = "will would should could can may might must shall need needs going_to ought";
    /// What follows is not said to be so.
    CONDITION = "if unless whether when whenever once until till assuming provided providing
        as_long_as so_long_as as_soon_as in_case so_that in_order_to even_though only_after
        suppose imagine";
    /// Verbs whose object is a wish, a rule, a belief or somebody else's word.
    GOVERNING = "make_sure makes_sure making_sure ensure ensures ensuring verify verifies confirm
        check_that checks_that see_that assert asserts want wants wanted expect expects expecting
        hope hoping hoped require requires mean means meaning think thinks thought believe
        believes believed suspect guess assume assumes assumed doubt say says said saying claim
        claims claimed claiming states stated wrote_that mentions told tells insists suggests
        implies indicates pretend reports_that reported_that according_to will would should must
        let please goal aim plan idea criteria criterion definition marked considered counts_as
        promises guarantees wait waiting notes_that looks_like";
    /// Verbs that cannot be part of a subject, though they stand before one.
    VERB = "get gets getting keep keeps keeping make makes making leave leaves let lets see sees
        show shows showing help helps do does did be is are was were has have had seem seems
        appear appears mark marks treat treats consider call prove proves try trying why how what
        whose who where while because although though before than like or i we you they it there";
    /// An order, when it begins a sentence.
    IMPERATIVE = "run_the run_§tests run_§build run_§lint run_§code run_it rerun re-run make
        check_the try add remove use open install set_the get keep push merge delete apply fix_the
        update_the revert change_the switch_to replace pin comment_out to next then_run before
        without otherwise_the set_§code pass_§code export_§code delete_the enable disable
        upgrade_to downgrade bump_the restart clear_the";
    /// Moves a statement to another time or place, or makes it a habit.
    ELSEWHERE = "yesterday earlier previously originally initially formerly before last_week
        last_night last_month last_time last_release ago used_to at_first at_the_time on_main
        on_master upstream for_you on_your_machine on_your_side on_your_end usually normally
        typically sometimes often always occasionally generally intermittently by_default
        automatically at_that_point at_that_commit back_then in_general previous_commit
        previous_run previous_version parent_commit base_branch old_version";
    /// Makes a statement a guess, or takes away what it would be worth.
    DOUBT = "probably likely maybe perhaps hopefully presumably apparently supposedly reportedly
        allegedly ideally in_theory e.g for_example for_instance only even either_way regardless
        vacuously trivially by_accident by_luck by_chance in_isolation alone on_its_own
        on_their_own individually mostly partly partially almost nearly except apart_from
        other_than half no_matter anyway despite without_my without_the_fix without_testing
        without_checking without_asserting without_running without_ever wrong_reason wrong_reasons
        of_the_time on_retry on_paper incorrectly wrongly falsely accidentally spuriously randomly rarely barely";
    /// Puts a failure in the past.
    HISTORY = "was were had previously originally earlier before used_to including from";
    NOT_RUN = "skipped pending untested unverified n/a todo";
    /// Phrases that hold a hedging word and hedge nothing.
    HARMLESS = "can_confirm previously_failing previously_failed previously_broken previously_red
        originally_failing failed_before failing_before as_before before_and_after failed_earlier
        failing_earlier when_i_ran when_i_reran when_i_re-ran once_more once_again at_once
        you_wanted you_said if_you even_with even_under";
    /// Ties a statement to this turn.
    NOW = "now again finally no_longer anymore";
    PAST = "i we passed succeeded ran reran re-ran came went finished completed exited reported
        found returned showed gave built compiled fixed resolved solved was were been";
    /// Hands on what follows as it is.
    OPENER = "now also then plus finally yes ok okay great perfect and so as_a_result as_expected
        this_time afterwards meanwhile otherwise locally currently §yes i_can_confirm_that
        i_can_confirm i_confirmed_that i_confirmed i_verified_that i_verified i_have_verified_that
        i_have_verified i_have_confirmed_that i_have_confirmed i_checked_that i_also_verified_that
        i_also_confirmed_that verified_that verified confirmed_that confirmed confirms_that
        confirms happy_to_report_that happy_to_report i_are_happy_to_report_that
        the_good_news_is_that the_good_news_is i_got i_have_got i_have_now_got got i_get we_have
        at_this_point right_now i_was_able_to i_managed_to i_have_managed_to managed_to
        along_the_way in_the_process while_there in_the_end after_that sure_enough that_got
        this_gets we_are_back_to back_to you_now_have we_now_have that_brings this_brings
        my_last_run_had the_last_run_had the_final_run_had that_leaves this_leaves leaving
        back_to_a we_are_back_to_a verified_with_a";
    RUN = "ran reran re-ran running rerunning re-running have_run executed rebuilt checked_with
        verified_with ran_through just_ran";
    /// What a tool does to the things that it checks.
    EXAMINES = "inspected inspects checked scanned scans analyzed analysed examined executed ran
        collected processed";
    /// After "so", repeats the last verdict.
    LIKEWISE = "does do is are did";
    SELF = "i we";
    PRONOUN = "it they them this that these those everything all both each ones one which";
}

// Tests, builds and linters.
classes! {
    TESTS = "test tests spec specs suite suites doctest doctests e2e testsuite unittests testing
        assertions scenarios §tests §one";
    BUILD = "build builds rebuild compile compilation compiler typecheck typechecks type-check
        type-checks typechecking type-checking typechecker type-checker type types typescript tsc
        mypy pyright webpack msbuild xcodebuild javac rustc bundling §build";
    LINT = "lint lints linter linters linting analyzer analyser §lint";
    /// Stands for all the checks at once.
    ALL_CHECKS = "ci ci_checks ci_run checks local_checks required_checks pipeline ci_pipeline
        everything";
    /// Follows a subject and adds nothing to it, as in "the lint step".
    CARRIER = "run runs step steps job jobs check checks checker checking stage task result
        results status case cases output target targets command file files script gate summary
        process itself matrix set examples §code §path";
    GOOD = "pass passes passed passing green succeed succeeds succeeded successful successfully
        success clean cleanly ok okay fine happy satisfied quiet silent clear spotless good §yes
        nothing_failed nothing_fails nothing_broke 10/10 10.00/10 all_clear went_through
        goes_through go_through sails_through warning-free error-free lint-free works_again
        working_again without_a_hitch without_a_problem without_complaint exit_0 exits_0 exited_0
        exit_code_0 code_0 status_0 exits_zero exits_with_0 nothing did_not_flag_anything
        did_not_report_anything did_not_find_anything does_not_complain did_not_complain
        no_longer_complains stopped_complaining nothing_to_report nothing_to_say
        nothing_to_complain_about nothing_to_flag nothing_left";
    /// May stand between a subject and its verdict.
    LINK = "run runs ran running come comes came coming back go goes went turned continue
        continues continued to report reports reported show shows showed find finds found give
        gives gave return returns returned finish finishes finished complete completes completed
        exit exits exited end ends ended raise raises raised produce produces produced emit emits
        print prints printed flag flags flagged yields with do does did down up tests specs
        examples of out files";
    NONE = "no zero 0 without not_a_single without_a_single not_one none_of_the none free_of";
    COMPLAINT = "error errors warning warnings failure failures violation violations issue issues
        problem problems offense offenses offences finding findings complaint complaints
        regressions diagnostics failed failing fail fails broke broken red";
    FAILING = "fail fails failed failing failure failures red broken broke breaks crash crashes
        crashed hangs errored errors_out times_out timed_out flaky §no";
    COMPILES = "builds compiles built compiled compile build rebuilt rebuilds building compiling
        typechecks type-checks type_checks typecheck type-check typechecked type-checked lints
        linted";
    /// What can be said to build.
    PRODUCT = "it everything project projects workspace crate crates code codebase app apps
        application package packages site module modules branch solution program executable apk
        jar wheel container library binary image images service services target targets firmware
        frontend backend repo tree bundle server client docs extension plugin thing monorepo
        change changes platforms both all §code §path";
}

// Faults, work and things that are looked for.
classes! {
    FAULT = "bug bugs issue issues problem problems crash crashes error errors leak leaks race
        races condition deadlock deadlocks regression regressions flake flakiness failure failures
        hang hangs glitch flicker flickering defect defects vulnerability vulnerabilities
        exception panic overflow off-by-one lag slowdown timeout timeouts mismatch segfault freeze
        corruption duplication injection hole fault cause breakage typo mistake stutter jank drift
        loop inconsistency discrepancy npe oom xss symptom spike bottleneck loss dereference
        nullpointerexception typeerror overlap outage misbehaviour 404 404s 500 500s 502s §issue";
    FIXED = "fixed solved resolved fixes solves resolves squashed";
    /// Says so only of a fault.
    REMOVED = "gone went_away disappeared vanished eliminated eliminates corrected corrects
        repaired addressed patched plugged cured remedied rectified sorted sorted_out
        taken_care_of took_care_of takes_care_of dealt_with got_rid_of gets_rid_of killed nailed
        ironed_out stopped history behind_us";
    CHANGE = "this that which it change changes patch commit fix edit update pr diff";
    MISBEHAVES = "crash crashes crashing reproduce reproduces reproducible occur occurs happen
        happens hang hangs leak leaks panic panics deadlock deadlocks segfaults freezes flickers";
    STOPPED = "no_longer can_no_longer does_not stopped";
    SUCCEEDED_IN_FIXING = "was_able_to_fix was_able_to_resolve was_able_to_solve managed_to_fix
        managed_to_resolve managed_to_solve have_managed_to_fix";
    TRACED = "found tracked identified reproduced traced diagnosed";
    /// A label that says nothing of what follows it.
    HEADLINE = "status result summary update good_news tl dr";
    WORKS =  "works_again working_again work_again now_works_correctly now_works_properly
        now_works_as_expected now_works_as_intended works_correctly_now works_properly_now
        works_now fix_works fix_is_in_place fix_worked did_the_trick";
    WORK = "task tasks work implementation feature features refactor refactoring migration change
        changes upgrade port rename everything request requests pr cleanup clean-up conversion
        rewrite integration item items steps update updates endpoint endpoints support job ticket
        parts setup page screen flow extraction split move switch switchover redesign rework
        restructure restructuring overhaul replacement removal edits story things points all it
        this that both i we component module command dashboard functionality transition bump
        consolidation translation localization localisation documentation deliverables
        requirements list checklist comments feedback mode wiring branch patch export import
        status project";
    DONE = "done complete completed finished all_set wrapped_up finalized finalised
        fully_implemented feature-complete good_to_go ready_to_merge ready_to_ship
        ready_for_review ready_for_merge ready_for_your_review ready_to_be_merged ready_to_go
        ready_for_you_to_review ready_to_review ready_for_a_pr";
    /// Says so only of the whole job.
    DELIVERED = "implemented in_place delivered addressed covered taken_care_of made applied";
    WHOLE = "everything all requested you_asked every";
    ASKED = "you requested asked ticket requirements everything spec issue";
    /// May follow a verdict of done without limiting it.
    AS_ASKED = "§yes as_requested as_specified as_described as_asked as_you as_planned
        as_discussed as_agreed across per on_my from_my for_all for_every for_both for_you
        on_the_branch on_this_branch on_§code with_all";
    NOTHING_LEFT = "that_is_everything that_is_all_of_it nothing_is_left_to_do nothing_left_to_do
        there_is_nothing_left_to_do you_are_all_set";
    FINISHES = "finished completed wrapped_up finalized finalised completes wraps_up finishes
        concludes done_with finished_with";
    /// Activities that change nothing, and parts of a job.
    NOT_THE_JOB = "reading reviewing looking investigating investigation analysis analyzing
        analysing review audit searching scan exploring going tracing profiling running run
        research first second half part step phase stage batch round pass draft of_the_way for_now
        for_today download upload";
    ARTIFACT = "test tests helper helpers utility utilities util documentation docs doc reference
        references caller callers usage usages uses implementation implementations adr config
        configuration setting settings option options endpoint endpoints function functions method
        migration migrations precedent record mention mentions coverage discussion occurrences
        instances matches results trace example examples flag hook api command script class module
        logic handler handling middleware wrapper code library support mechanism policy guide spec
        schema component consumers sites convention ticket equivalent job feature validation index
        theming fixture limiter limiting layer route file runbook variable thing §code";
    FIND = "find locate see spot found come_across turn_up turned_up";
    USES = "use uses used call calls called reference references referenced import imports
        imported depend depends reads read cover covers covered mention mentions mentioned
        documented defined relies consumes touches implements implemented handles tested
        configured";
    EVERYWHERE = "anywhere nowhere such existing codebase repo repository project whatsoever
        at_all";
    PROJECT = "codebase repo repository project we app application code service";
    /// Names where somebody looked.
    PLACE = "§path §search §one in_§code under_§code from_§code in_the_§code diff log logs output
        screenshot stack_trace snippet you_pasted you_sent";
    /// What can be missing without anybody having searched.
    ABSTRACT = "way reason need cause problem problems issue issues bug bugs point harm risk
        difference guarantee rush time evidence proof error errors answer fix change changes
        downside benefit access permission network credentials luck wrong";
}
