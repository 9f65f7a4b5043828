//! The app's original code, as the engine reads it. A method is decoded when a run first enters it.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use super::path::Site;
use super::variable::Field;
use crate::dex::{self, Access, Dex, FieldId, Item, Label, MethodId, Op, Operand, Pool};
use crate::instrument::java_name;
use crate::instrument::probes::paths;

pub const OBJECT: &str = "Ljava/lang/Object;";
pub const STRING: &str = "Ljava/lang/String;";

/// A method as a call names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub owner: Rc<str>,
    pub name: String,
    pub parameters: Vec<String>,
    pub returns: String,
}

impl Signature {
    fn of(pool: &Pool, id: MethodId) -> Self {
        let (method, text) = (pool.method(id), |&it| pool.descriptor(it).to_owned());
        let proto = pool.proto(method.proto);
        Self {
            owner: pool.descriptor(method.owner).into(),
            name: pool.string(method.name).to_owned(),
            parameters: proto.parameters.iter().map(text).collect(),
            returns: text(&proto.returns),
        }
    }

    /// Whether one could override the other.
    pub fn is_like(&self, other: &Self) -> bool {
        self.name == other.name
            && self.parameters == other.parameters
            && self.returns == other.returns
    }

    /// `pkg.Class.name`.
    pub fn short(&self) -> String {
        format!("{}.{}", java_name(&self.owner), self.name)
    }
}

impl std::fmt::Display for Signature {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(|it| java_name(it)).collect();
        write!(f, "{}({})", self.short(), parameters.join(", "))
    }
}

/// A field, under the class that declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub owner: String,
    pub name: String,
    pub ty: String,
}

/// An instruction's operand, free of any file's ids.
pub enum Detail {
    None,
    Literal(i64),
    Type(Rc<str>),
    Field(Field),
    Call(Signature),
    Target(usize),
    Cases(Vec<(i32, usize)>),
    /// Little-endian elements, and the width of each.
    Data(Vec<u8>, usize),
}

pub struct Instruction {
    pub op: Op,
    pub registers: Vec<usize>,
    pub detail: Detail,
    pub address: u32,
    pub starts_handler: bool,
}

pub struct Routine {
    /// The number by which the probes name it.
    pub id: u32,
    pub signature: Signature,
    pub is_static: bool,
    pub registers: usize,
    pub ins: usize,
    pub code: Vec<Instruction>,
    pub parameter_names: Vec<Option<String>>,
    pub lines: dex::Lines,
}

impl Routine {
    /// Every way that its `if`s and `switch`es can go.
    pub fn branches(&self) -> Vec<(Site, bool)> {
        let mut branches = Vec::new();
        for (at, instruction) in self.code.iter().enumerate() {
            let site = |part| Site {
                method: self.id,
                instruction: at as u32,
                part,
            };
            match &instruction.detail {
                Detail::Target(_) if !instruction.op.is_goto() => {
                    branches.extend([(site(0), false), (site(0), true)])
                }
                Detail::Cases(cases) => {
                    let count = case_targets(cases, at).len() as u32;
                    branches.extend((0..count).map(|part| (site(part), true)));
                    branches.extend(count.checked_sub(1).map(|last| (site(last), false)));
                }
                _ => {}
            }
        }
        branches
    }

    pub fn line(&self, site: Site) -> Option<u32> {
        self.lines
            .at(self.code.get(site.instruction as usize)?.address)
    }
}

/// The distinct targets of the switch at `at`, without its default.
pub fn case_targets(cases: &[(i32, usize)], at: usize) -> Vec<usize> {
    let mut seen = FxHashSet::from_iter([at + 1]);
    cases
        .iter()
        .map(|it| it.1)
        .filter(|&it| seen.insert(it))
        .collect()
}

/// A class that the app defines.
#[derive(Clone, Copy)]
pub struct Class<'a> {
    file: usize,
    pool: &'a Pool<'a>,
    definition: &'a dex::Class<'a>,
}

impl<'a> Class<'a> {
    pub fn descriptor(self) -> &'a str {
        self.pool.descriptor(self.definition.id)
    }

    pub fn access(self) -> Access {
        self.definition.access
    }

    pub fn superclass(self) -> Option<&'a str> {
        Some(self.pool.descriptor(self.definition.superclass?))
    }

    pub fn interfaces(self) -> impl Iterator<Item = &'a str> {
        self.definition
            .interfaces
            .iter()
            .map(|&it| self.pool.descriptor(it))
    }

    pub fn fields(self) -> impl Iterator<Item = (Member, Access)> {
        self.definition
            .fields
            .iter()
            .map(move |it| (member(self.pool, it.id), it.access))
    }

    /// The methods, of this name if one is given, each with its number.
    pub fn methods(self, name: Option<&str>) -> impl Iterator<Item = (u32, Signature, Access)> {
        let methods = self.definition.methods.iter();
        let methods =
            methods.filter(move |it| name.is_none_or(|name| self.pool.method_name(it.id) == name));
        methods.map(move |it| {
            (
                paths::method_number(self.file, it.id),
                Signature::of(self.pool, it.id),
                it.access,
            )
        })
    }
}

type Members = (Vec<Rc<Member>>, FxHashMap<Member, Field>);
/// A call, and the class that it starts from.
type Dispatch = (Site, Rc<str>);

pub struct Program<'a> {
    files: &'a [Dex<'a>],
    classes: FxHashMap<&'a str, Class<'a>>,
    routines: RefCell<FxHashMap<u32, Option<Rc<Routine>>>>,
    members: RefCell<Members>,
    targets: RefCell<FxHashMap<Dispatch, Option<u32>>>,
}

/// Opens the DEX files of an app.
pub fn parse(files: &[Vec<u8>]) -> Result<Vec<Dex<'_>>, Error> {
    files.iter().map(|file| Ok(Dex::parse(file)?)).collect()
}

impl<'a> Program<'a> {
    pub fn new(files: &'a [Dex<'a>]) -> Self {
        let mut classes = FxHashMap::default();
        for (
            file,
            Dex {
                pool,
                classes: defined,
                ..
            },
        ) in files.iter().enumerate()
        {
            for definition in defined {
                let class = Class {
                    file,
                    pool,
                    definition,
                };
                // The first definition is the one that loads, and the platform's comes first.
                if !class.descriptor().starts_with("Ljava/") {
                    classes.entry(class.descriptor()).or_insert(class);
                }
            }
        }
        Self {
            files,
            classes,
            routines: RefCell::default(),
            members: RefCell::default(),
            targets: RefCell::default(),
        }
    }

    pub fn class(&self, descriptor: &str) -> Option<Class<'a>> {
        self.classes.get(descriptor).copied()
    }

    pub fn classes(&self) -> impl Iterator<Item = Class<'a>> {
        self.classes.values().copied()
    }

    /// The class and its superclasses, as far as the app defines them.
    pub fn lineage(&self, descriptor: &str) -> impl Iterator<Item = Class<'a>> {
        let lineage =
            std::iter::successors(self.class(descriptor), |it| self.class(it.superclass()?));
        // A corrupt file may have a cycle.
        lineage.take(256)
    }

    /// The class, its superclasses and then its interfaces, down to the first that the app lacks.
    pub fn ancestors<'n>(&self, descriptor: &'n str) -> Vec<&'n str>
    where
        'a: 'n,
    {
        let mut found = vec![descriptor];
        found.extend(
            self.lineage(descriptor)
                .filter_map(Class::superclass)
                .map(|it| -> &'n str { it }),
        );
        let mut next = 0;
        while let Some(ancestor) = found.get(next) {
            for interface in self.class(ancestor).into_iter().flat_map(Class::interfaces) {
                if !found.contains(&interface) {
                    found.push(interface);
                }
            }
            next += 1;
        }
        found
    }

    /// The app's method with a body that `call` runs when it starts from `class`.
    pub fn resolve(&self, class: &str, call: &Signature) -> Option<u32> {
        self.class(class)?;
        let classes = self
            .ancestors(class)
            .into_iter()
            .filter_map(|it| self.class(it));
        let mut methods = classes.flat_map(|it| it.methods(Some(&call.name)));
        let found =
            methods.find(|it| it.1.is_like(call) && !it.2.any(Access::ABSTRACT | Access::NATIVE));
        found.map(|it| it.0)
    }

    /// As [`Self::resolve`], remembered for the call at `site`.
    pub fn target(&self, site: Site, class: Rc<str>, call: &Signature) -> Option<u32> {
        let mut targets = self.targets.borrow_mut();
        *targets
            .entry((site, class))
            .or_insert_with_key(|(_, class)| self.resolve(class, call))
    }

    pub fn field(&self, member: Member) -> Field {
        let (all, ids) = &mut *self.members.borrow_mut();
        *ids.entry(member).or_insert_with_key(|member| {
            all.push(member.clone().into());
            Field(all.len() as u32 - 1)
        })
    }

    pub fn member(&self, field: Field) -> Rc<Member> {
        self.members.borrow().0[field.0 as usize].clone()
    }

    /// The method with this number, if it has valid code.
    pub fn routine(&self, id: u32) -> Option<Rc<Routine>> {
        let mut routines = self.routines.borrow_mut();
        routines
            .entry(id)
            .or_insert_with(|| self.decode(id).map(Rc::new))
            .clone()
    }

    fn decode(&self, id: u32) -> Option<Routine> {
        let (file, index) = paths::method_place(id);
        let pool = &self.files.get(file)?.pool;
        let signature = Signature::of(pool, pool.method_ids().nth(index)?);
        let class = self.class(&signature.owner).filter(|it| it.file == file)?;
        let method = class
            .definition
            .methods
            .iter()
            .find(|it| it.id.index() == index)?;
        let code = method.code.as_ref()?;
        let body = code.decode(pool).ok()?;

        let (mut positions, mut count) = (vec![0; body.label_count()], 0);
        for item in &body.items {
            match item {
                Item::Label(label) => positions[label.index()] = count,
                Item::Instruction(_) => count += 1,
                Item::Debug(_) => {}
            }
        }
        let position = |label: Label| positions[label.index()];
        let handlers = body.instructions().flat_map(|it| body.handlers(it.1.catch));
        let handlers: FxHashSet<_> = handlers.map(|it| position(it.target)).collect();
        let instructions = body
            .instructions()
            .enumerate()
            .map(|(at, (_, it))| Instruction {
                op: it.op.without_range(),
                registers: it.registers.iter().map(usize::from).collect(),
                address: it.address.unwrap_or(0),
                starts_handler: handlers.contains(&at),
                detail: match &it.operand {
                    Operand::Literal(value) => Detail::Literal(*value),
                    Operand::Type(ty) => Detail::Type(pool.descriptor(*ty).into()),
                    Operand::Field(field) => {
                        Detail::Field(self.field(self.declared(member(pool, *field))))
                    }
                    Operand::Method(method) => Detail::Call(Signature::of(pool, *method)),
                    Operand::Target(label) => Detail::Target(position(*label)),
                    Operand::Cases(cases) => {
                        Detail::Cases(cases.iter().map(|it| (it.0, position(it.1))).collect())
                    }
                    Operand::Array(data) => Detail::Data(data.bytes.clone(), data.width.into()),
                    _ => Detail::None,
                },
            });
        let names = body.parameter_names.iter();
        Some(Routine {
            id,
            signature,
            is_static: method.access.any(Access::STATIC),
            registers: body.registers.into(),
            ins: body.ins.into(),
            code: instructions.collect(),
            parameter_names: names
                .map(|it| it.map(|it| pool.string(it).to_owned()))
                .collect(),
            lines: code.lines().unwrap_or_default(),
        })
    }

    /// An access may name a subclass of the class that declares the field.
    fn declared(&self, named: Member) -> Member {
        let mut fields = self
            .lineage(&named.owner)
            .flat_map(Class::fields)
            .map(|it| it.0);
        let found = fields.find(|it| it.name == named.name && it.ty == named.ty);
        drop(fields);
        found.unwrap_or(named)
    }
}

fn member(pool: &Pool, id: FieldId) -> Member {
    let field = pool.field(id);
    Member {
        owner: pool.descriptor(field.owner).to_owned(),
        name: pool.string(field.name).to_owned(),
        ty: pool.descriptor(field.ty).to_owned(),
    }
}
