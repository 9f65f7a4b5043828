//! Decides which spec lines apply to a call, a callback or a creation, and what each one does.
//!
//! `Button.post` may or may not be `View.post`: only the device knows its framework. Such a line
//! applies behind a guard, and the next line is tried when the guard fails.

use super::hierarchy::Hierarchy;
use super::rules::{Bound, Rules, exact};
use super::runtime::{Runtime, Target};
use super::signature::{OBJECT, Signature, is_platform, is_reference};
use crate::dex::Access;
use crate::spec::{Kind, Operand, Rule};

const OBJECT_METHODS: [&str; 11] = [
    "clone()Ljava/lang/Object;",
    "equals(Ljava/lang/Object;)Z",
    "finalize()V",
    "getClass()Ljava/lang/Class;",
    "hashCode()I",
    "notify()V",
    "notifyAll()V",
    "toString()Ljava/lang/String;",
    "wait()V",
    "wait(J)V",
    "wait(JI)V",
];

/// How the names of downcalls that remove listeners begin.
#[rustfmt::skip]
const REMOVALS: [&str; 8] = [
    "cancel", "close", "disconnect", "release", "remove", "stop", "unregister", "unsubscribe",
];

/// One line's part in an interceptor.
#[derive(Debug, Clone)]
pub(super) struct Case {
    /// The position of the line in [`Rules::lines`].
    pub line: usize,
    /// The class that the receiver must turn out to be.
    pub guard: Option<String>,
    pub action: Action,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Action {
    Downcall { shape: String },
    Upcall,
    Around(Target),
    Hook { target: Target, takes_site: bool },
    Ordered { on: Operand, test: Option<Target> },
}

impl Case {
    /// Whether it can pass the call on to the next case.
    pub fn may_decline(&self) -> bool {
        self.guard.is_some() || matches!(self.action, Action::Ordered { test: Some(_), .. })
    }
}

impl Action {
    /// Whether the interceptor differs from site to site.
    pub fn needs_site(&self) -> bool {
        !matches!(
            self,
            Self::Ordered { .. }
                | Self::Hook {
                    takes_site: false,
                    ..
                }
        )
    }
}

/// How a line's class relates to the class that the code names.
enum Relation {
    Unrelated,
    Possible,
    Certain,
}

/// What happens to the calls of one method.
#[derive(Default)]
pub(super) struct Call {
    pub cases: Vec<Case>,
    /// A line that names the method, but has no hook for this overload.
    pub unserved: Option<usize>,
    pub access: Reach,
}

/// Where a trampoline must be, to make the call that its caller could.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// Any class can make it.
    #[default]
    Anywhere,
    /// Any class in the caller's package can make it.
    Package,
    /// It may be protected, if the caller is a subclass of the class that it names.
    Unknown,
    /// Only the caller can make it.
    Caller,
}

pub(super) struct Matcher<'a> {
    pub app: &'a Hierarchy<'a>,
    pub rules: &'a Rules<'a>,
}

impl Matcher<'_> {
    pub fn call(&self, method: &Signature, is_static: bool) -> Call {
        let mut call = Call::default();
        let candidates = self.rules.candidates(method, self.app);
        if candidates.is_empty() || method.name.starts_with('<') || method.owner.starts_with('[') {
            return call;
        }
        let resolved = self.app.resolve(method);
        if self.app.defines(method.owner) {
            call.access = Reach::Package;
        }
        for bound in candidates {
            let rule = &bound.rule;
            let is_call = matches!(
                rule.kind,
                Kind::Downcall { .. } | Kind::Hook(_) | Kind::Ordered { .. }
            );
            if !is_call || !admits(rule, method, is_static) {
                continue;
            }
            let relation = self.to_call(bound, method, is_static, resolved.map(|it| it.0));
            let is_certain = matches!(relation, Relation::Certain);
            if !self.add_case(&mut call.cases, bound, relation, method, is_static) {
                let is_hook = matches!(rule.kind, Kind::Hook(_)) && rule.name.is_some();
                call.unserved = call
                    .unserved
                    .or((is_certain && is_hook).then_some(bound.line));
                continue;
            }
            if rule.is_protected {
                call.access = Reach::Caller;
            } else if self.rules.is_users(bound.line)
                || rule.name.is_none() && self.app.defines(method.owner)
            {
                call.access = call.access.max(Reach::Unknown);
            }
            if is_certain && !call.cases.last().is_some_and(Case::may_decline) {
                call.unserved = None;
                break;
            }
        }
        if let Some((_, access)) = resolved {
            let is_closed = access.any(Access::PRIVATE | Access::PROTECTED);
            call.access = if is_closed {
                Reach::Caller
            } else {
                Reach::Package
            };
        }
        call
    }

    /// The cases of the wrapper around a method that the app defines.
    pub fn callback(&self, method: &Signature, access: Access) -> Vec<Case> {
        let mut cases = Vec::new();
        let is_static = access.any(Access::STATIC);
        for bound in self.rules.candidates(method, self.app) {
            let is_wrapper = matches!(bound.rule.kind, Kind::Upcall | Kind::Around(_));
            if !is_wrapper
                || bound.rule.is_static != is_static
                || !admits(&bound.rule, method, is_static)
            {
                continue;
            }
            let relation = self.to_callback(bound, method, access);
            let is_certain = matches!(relation, Relation::Certain);
            if self.add_case(&mut cases, bound, relation, method, is_static) && is_certain {
                break;
            }
        }
        cases
    }

    /// The lines and hooks to tell of a new `class`, or of a call to one of its constructors.
    pub fn creation(&self, class: &str, constructor: Option<&Signature>) -> Vec<(usize, Target)> {
        let hook = |bound: &Bound| {
            let (Kind::Created(hook), Some(owner)) = (&bound.rule.kind, bound.owner()) else {
                return None;
            };
            let applies = match (constructor, &bound.rule.parameters) {
                (Some(constructor), Some(_)) => owner == class && constructor.fits(&bound.rule),
                (None, None) => self.app.is_subtype(class, owner),
                _ => false,
            };
            let find = || self.rules.runtime.find(hook, "created", &["I", owner], "V");
            Some((bound.line, applies.then(find)??))
        };
        self.rules.creations().filter_map(hook).collect()
    }

    fn to_call(
        &self,
        bound: &Bound,
        call: &Signature,
        is_static: bool,
        definer: Option<&str>,
    ) -> Relation {
        let (app, named) = (self.app, call.owner);
        let certain_if = |holds| {
            if holds {
                Relation::Certain
            } else {
                Relation::Unrelated
            }
        };
        let possible_if = |holds| {
            if holds {
                Relation::Possible
            } else {
                Relation::Unrelated
            }
        };
        let Some(owner) = bound.owner() else {
            return certain_if(definer.is_none());
        };
        let is_inherited = definer.is_none_or(|definer| app.is_subtype(owner, definer));
        if app.is_subtype(named, owner) {
            // An override is the same method, but a static of the same name is another.
            return certain_if(is_inherited || !is_static && bound.rule.name.is_some());
        }
        possible_if(match (app.defines(owner), app.defines(named)) {
            _ if bound.rule.name.is_none() => false,
            (true, _) => !is_static && app.is_subtype(owner, named),
            _ if !is_platform(owner) => false,
            (false, false) => !is_static,
            (false, true) if is_static => definer.is_none() && app.extends_framework(named),
            (false, true) => definer.is_none() || app.extends_framework(named),
        })
    }

    fn to_callback(&self, bound: &Bound, method: &Signature, access: Access) -> Relation {
        let (app, class) = (self.app, method.owner);
        let has_framework_parent = |class| app.framework_parents(class).next().is_some();
        let is_virtual = !access.any(Access::STATIC | Access::PRIVATE);
        let Some(owner) = bound.owner() else {
            let can_be_called = is_virtual && has_framework_parent(class);
            return if can_be_called {
                Relation::Certain
            } else {
                Relation::Unrelated
            };
        };
        if class == owner || is_virtual && app.is_subtype(class, owner) {
            return Relation::Certain;
        }
        // A subclass may be the one that implements the interface, with this inherited method.
        let could_be_one = |class| {
            app.is_subtype(class, owner)
                || !app.defines(owner) && is_platform(owner) && has_framework_parent(class)
        };
        let can_override = is_virtual && access.any(Access::PUBLIC | Access::PROTECTED);
        match can_override && app.descendants(class).any(|it| could_be_one(it.descriptor)) {
            true => Relation::Possible,
            false => Relation::Unrelated,
        }
    }

    /// Adds the line's case, and says whether it has one.
    fn add_case(
        &self,
        cases: &mut Vec<Case>,
        bound: &Bound,
        relation: Relation,
        method: &Signature,
        is_static: bool,
    ) -> bool {
        let guard = match relation {
            Relation::Unrelated => return false,
            Relation::Possible => bound.owner().map(str::to_owned),
            Relation::Certain => None,
        };
        let rule = &bound.rule;
        let action = match rule.kind {
            Kind::Downcall { live } => Some(Action::Downcall {
                shape: self.shape(rule, method, live),
            }),
            _ => hooked(rule, method, is_static, self.rules.runtime),
        };
        let Some(action) = action else {
            return false;
        };
        if cases
            .iter()
            .any(|it| it.action == action && (it.guard.is_none() || it.guard == guard))
        {
            return true;
        }
        while guard.is_none() && cases.pop_if(|last| last.action == action).is_some() {}
        cases.push(Case {
            line: bound.line,
            guard,
            action,
        });
        true
    }

    fn shape(&self, rule: &Rule, method: &Signature, live: bool) -> String {
        let written = rule.parameters.as_deref().unwrap_or_default();
        let role = |(index, ty): (usize, &&str)| match written.get(index) {
            Some(parameter) if parameter.is_output => 'x',
            _ if self.rules.is_listener(&rule.channel, ty) => 'l',
            _ => '-',
        };
        let roles = method.parameters.iter().enumerate().map(role);
        let removes = REMOVALS.iter().any(|verb| method.name.starts_with(verb));
        let kind = match (live, removes) {
            (true, _) => 'L',
            _ if rule.is_outward => 'O',
            (false, true) => 'U',
            (false, false) => '-',
        };
        format!("{kind}{}:{}", String::from_iter(roles), method.returns)
    }
}

/// A line may leave `static` out, unless it could then mean methods that its author did not.
fn admits(rule: &Rule, method: &Signature, is_static: bool) -> bool {
    let is_strict = rule.name.is_none() || matches!(rule.kind, Kind::Ordered { .. });
    let is_objects = || OBJECT_METHODS.contains(&&*format!("{}{}", method.name, method.proto()));
    (rule.is_static == is_static || is_static && !is_strict)
        && (rule.name.is_some() || !is_objects())
}

/// The action of any line but a downcall, if the runtime can serve it for this method.
pub(super) fn hooked(
    rule: &Rule,
    method: &Signature,
    is_static: bool,
    runtime: &Runtime,
) -> Option<Action> {
    let owner = exact(&rule.owner).unwrap_or(OBJECT);
    let find = |hook, first: &[&str], rest: &[&str], returns| {
        runtime.find(hook, method.name, &[first, rest].concat(), returns)
    };
    match &rule.kind {
        Kind::Upcall => Some(Action::Upcall),
        Kind::Around(hook) => {
            let find = |arguments| find(hook, &["I", OBJECT], arguments, "I");
            find(&method.parameters)
                .or_else(|| find(&[]))
                .map(Action::Around)
        }
        Kind::Hook(hook) => [true, false].into_iter().find_map(|takes_site| {
            let first = [takes_site.then_some("I"), (!is_static).then_some(owner)];
            let first: Vec<_> = first.into_iter().flatten().collect();
            let target = find(hook, &first, &method.parameters, method.returns)?;
            Some(Action::Hook { target, takes_site })
        }),
        &Kind::Ordered { on, ref guard } => {
            if on == Operand::First && !is_reference(method.parameters.first()?) {
                return None;
            }
            let test = match guard {
                Some(hook) => Some(find(hook, &[OBJECT], &[], "Z")?),
                None => None,
            };
            Some(Action::Ordered { on, test })
        }
        Kind::Downcall { .. } | Kind::Created(_) | Kind::Instead(_) | Kind::Volatile => None,
    }
}
