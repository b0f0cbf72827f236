//! One declaration that yields both a workflow's graph and its typed methods.

/// Declares a workflow as a module with typed states.
///
/// The module has a marker type for each stage, `Task<S>` with a method for each action that
/// leaves `S`, the enum `AnyTask`, and `definition()`. Calls after a stage or a target are those
/// of [`Stage`](crate::Stage) and [`Transition`](crate::Transition). An action with several
/// targets returns the enum that it names. One that goes through a transient stage says where it
/// arrives with `=>`.
///
/// ```
/// harness_core::workflow! {
///     /// Work first, then one sign-off.
///     pub mod hotfix {
///         tracks { Standard: Working, gates [SigningOff]; }
///
///         /// The agent is at work.
///         Working("work").writes(Writes::Scope) {
///             verify -> SigningOff.when(["in-scope", "checks-pass"]);
///         }
///         /// A person must sign off.
///         SigningOff("sign_off").gate("accept") {
///             accept -> Shipped.when("fresh");
///             reject -> Working;
///         }
///         /// It is done.
///         Shipped("shipped").end(End::Accepted) {}
///     }
/// }
///
/// fn ship(task: hotfix::Task<hotfix::Working>, by: harness_core::Person) -> harness_core::Result<()> {
///     task.verify()?.accept(by, Default::default())?;
///     Ok(())
/// }
/// # hotfix::definition().build(&Default::default()).unwrap();
/// ```
#[macro_export]
macro_rules! workflow {
    ($(#[$meta:meta])* $vis:vis mod $module:ident {
        tracks { $($track:ident: $start:ident, gates [$($gate:ident),*];)+ }
        $($(#[$stage_meta:meta])* $stage:ident($name:literal) $(.$option:ident($($value:expr),*))* {
            $($actions:tt)*
        })+
    }) => {
        $(#[$meta])*
        #[allow(dead_code, unused_imports)]
        $vis mod $module {
            use $crate::{End, Track, Writes, all, any, not};

            $crate::__stages! {
                $($(#[$stage_meta])* $stage = $name,)+
                /// The task waits for a person's answer.
                Escalated = $crate::ESCALATED,
                /// The task was given up.
                Abandoned = $crate::ABANDONED,
            }
            $($crate::__actions! { @methods $stage $($actions)* })+

            /// The workflow's graph.
            pub fn definition() -> $crate::Definition {
                let definition = $crate::Definition::new(stringify!($module))
                    $(.track(Track::$track, $start::NAME, [$($gate::NAME),*]))+
                    $(.stage($crate::Stage::new($name) $(.$option($($value),*))*))+;
                $(let definition = $crate::__actions!(@edges definition $stage $($actions)*);)+
                definition
            }

            /// The validated workflow.
            ///
            /// # Panics
            /// If the declaration has a fault or names a guard of your own. For those, call
            /// `definition().build(&guards)`.
            pub fn workflow() -> $crate::Workflow {
                static BUILT: ::std::sync::LazyLock<$crate::Workflow> = ::std::sync::LazyLock::new(|| {
                    definition().build(&Default::default()).unwrap_or_else(|faults| panic!("{faults}"))
                });
                BUILT.clone()
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stages {
    ($($(#[$meta:meta])* $stage:ident = $name:expr,)+) => {
        /// A task at stage `S`.
        pub struct Task<S>($crate::Handle, ::std::marker::PhantomData<S>);

        $(
            $(#[$meta])*
            #[derive(Debug)]
            pub enum $stage {}

            impl $stage {
                /// The stage's name.
                pub const NAME: &str = $name;
            }

            impl $crate::Typed for Task<$stage> {
                fn includes(stage: &str) -> bool {
                    stage == $name
                }

                fn assume(handle: $crate::Handle) -> Self {
                    Self(handle, ::std::marker::PhantomData)
                }
            }
        )+

        $crate::__choice! {
            /// A task at any stage of this workflow.
            AnyTask: $($stage)+
        }

        /// What a typed call gives: the task at `Next`, or the task handed back from `S`.
        pub type Attempt<Next, S> = ::std::result::Result<Next, $crate::Halt<Task<S>, AnyTask>>;

        impl TryFrom<$crate::Handle> for AnyTask {
            type Error = $crate::Error;

            fn try_from(handle: $crate::Handle) -> $crate::Result<Self> {
                let ours = handle.state().opening.workflow == $crate::Digest::of_json(&definition());
                if ours {
                    return Ok(<Self as $crate::Typed>::assume(handle));
                }
                let message = format!("task {} follows another workflow", handle.id());
                Err($crate::Problem::new(message, "use that workflow's types, or `Harness::execute`").into())
            }
        }

        impl<S> ::std::ops::Deref for Task<S> {
            type Target = $crate::Handle;

            fn deref(&self) -> &$crate::Handle {
                &self.0
            }
        }

        impl<S> ::std::fmt::Debug for Task<S> {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<S> Task<S>
        where
            Self: $crate::Typed,
        {
            /// Runs any command, such as `Amend`, `Waive` or `Observe`.
            pub fn execute(self, command: $crate::Command) -> Attempt<AnyTask, S> {
                self.0.step(command)
            }

            /// Suspends the task until a person answers.
            pub fn escalate(self, question: impl Into<$crate::Escalation>) -> Attempt<Task<Escalated>, S> {
                self.0.step($crate::Command::Escalate(question.into()))
            }

            /// Gives the task up.
            pub fn abandon(self, reason: impl Into<String>) -> Attempt<Task<Abandoned>, S> {
                self.0.step($crate::Command::Abandon(reason.into()))
            }
        }

        impl Task<Escalated> {
            /// A person answers, and the task goes on where it left.
            pub fn resume(self, by: $crate::Person, answer: impl Into<String>) -> Attempt<AnyTask, Escalated> {
                self.0.step($crate::Command::Resume(by, answer.into()))
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __choice {
    ($(#[$meta:meta])* $choice:ident: $first:ident $($stage:ident)*) => {
        $(#[$meta])*
        #[derive(Debug)]
        pub enum $choice {
            #[doc = concat!("At [`", stringify!($first), "`].")]
            $first(Task<$first>),
            $(#[doc = concat!("At [`", stringify!($stage), "`].")] $stage(Task<$stage>),)*
        }

        impl $crate::Typed for $choice {
            fn includes(stage: &str) -> bool {
                [$first::NAME, $($stage::NAME),*].contains(&stage)
            }

            fn assume(handle: $crate::Handle) -> Self {
                $(if handle.state().shown_stage() == $stage::NAME {
                    return Self::$stage($crate::Typed::assume(handle));
                })*
                Self::$first($crate::Typed::assume(handle))
            }
        }

        impl ::std::ops::Deref for $choice {
            type Target = $crate::Handle;

            fn deref(&self) -> &$crate::Handle {
                match self {
                    Self::$first(task) => task,
                    $(Self::$stage(task) => task,)*
                }
            }
        }
    };
}

/// Reads a stage's actions one at a time: once for its edges, and once for its methods.
#[doc(hidden)]
#[macro_export]
macro_rules! __actions {
    (@edges $so_far:ident $from:ident) => { $so_far };
    (@edges $so_far:ident $from:ident $action:ident -> enum $choice:ident {
        $($to:ident $(.$option:ident($($value:expr),*))*),+ $(,)?
    } $($rest:tt)*) => {{
        let more = $so_far $(.transition(
            $crate::Transition::new($from::NAME, stringify!($action), $to::NAME) $(.$option($($value),*))*
        ))+;
        $crate::__actions!(@edges more $from $($rest)*)
    }};
    (@edges $so_far:ident $from:ident $action:ident -> $to:ident $(.$option:ident($($value:expr),*))*
        $(=> $arrival:ident)? $(, else $fallback:ident)?; $($rest:tt)*
    ) => {
        $crate::__actions!(@edges $so_far $from
            $action -> enum Unnamed { $to $(.$option($($value),*))* $(, $fallback.otherwise())? }
            $($rest)*
        )
    };

    (@methods $from:ident) => {};
    (@methods $from:ident $action:ident -> enum $choice:ident {
        $($to:ident $(.$option:ident($($value:expr),*))*),+ $(,)?
    } $($rest:tt)*) => {
        $crate::__choice! {
            #[doc = concat!("Where `", stringify!($action), "` takes a task.")]
            $choice: $($to)+
        }
        $crate::__method! { $action $from $choice }
        $crate::__actions! { @methods $from $($rest)* }
    };
    (@methods $from:ident $action:ident -> $to:ident $(.$option:ident($($value:expr),*))*
        $(, else $fallback:ident)?; $($rest:tt)*
    ) => {
        $crate::__method! { $action $from Task<$to> }
        $crate::__actions! { @methods $from $($rest)* }
    };
    (@methods $from:ident $action:ident -> $to:ident $(.$option:ident($($value:expr),*))*
        => $arrival:ident; $($rest:tt)*
    ) => {
        $crate::__actions! { @methods $from $action -> $arrival; $($rest)* }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __method {
    (@define $from:ident $next:ty, $doc:expr, $action:ident($($argument:ident: $type:ty),*) $command:expr) => {
        impl Task<$from> {
            #[doc = $doc]
            pub fn $action(self, $($argument: $type),*) -> Attempt<$next, $from> {
                self.0.step($command)
            }
        }
    };
    (approve $from:ident $next:ty) => {
        $crate::__method! { @define $from $next, "A person approves the contract.",
            approve(by: $crate::Person) $crate::Command::Approve(by) }
    };
    (baseline $from:ident $next:ty) => {
        $crate::__method! { @define $from $next, "Runs the checks before the change.",
            baseline() $crate::Command::Baseline }
    };
    (verify $from:ident $next:ty) => {
        $crate::__method! { @define $from $next, "Runs the checks on the change.",
            verify() $crate::Command::Verify { fresh: false } }
    };
    (report $from:ident $next:ty) => {
        $crate::__method! { @define $from $next, "Hands in the work.",
            report(summary: impl Into<String>) $crate::Command::Report(summary.into()) }
    };
    (accept $from:ident $next:ty) => {
        $crate::__method! { @define $from $next, "A person accepts the result.",
            accept(by: $crate::Person, terms: $crate::Terms) $crate::Command::Accept(by, terms) }
    };
    (reject $from:ident $next:ty) => {
        $crate::__method! { @define $from $next, "A person sends the work back.",
            reject(by: $crate::Person, reason: impl Into<String>) $crate::Command::Reject(by, reason.into()) }
    };
    (close $from:ident $next:ty) => {
        $crate::__method! { @define $from $next, "A person ends the task with no change.",
            close(by: $crate::Person, reason: impl Into<String>) $crate::Command::Close(by, reason.into()) }
    };
    ($action:ident $from:ident $next:ty) => {
        $crate::__method! { @define $from $next, "Takes this step, with a text or, at a gate, a person.",
            $action(step: impl Into<$crate::Step>) $crate::Command::Step(stringify!($action).into(), step.into()) }
    };
}
