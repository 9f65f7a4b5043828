//! Prints classes in a smali-like form, for snapshots and error reports.
//!
//! The text holds no ids or addresses, so it is the same for equal code in different files.

use super::Dex;
use super::body::{Body, Handler, Item};
use super::class::{Access, Class, Method};
use super::debug::DebugEvent;
use super::error::Result;
use super::ids::{FieldId, MethodId};
use super::instruction::{Instruction, Label, Operand};
use super::pool::{MethodHandle, Pool};

impl Dex<'_> {
    /// A class with its fields and methods, sorted by name. Annotations and values are left out.
    pub fn disassemble(&self, class: &Class) -> Result<String> {
        let pool = &self.pool;
        let mut text = format!(
            ".class {}{}\n",
            flags(class.access),
            pool.descriptor(class.id)
        );
        if let Some(superclass) = class.superclass {
            text += &format!(".super {}\n", pool.descriptor(superclass));
        }
        for &interface in &class.interfaces {
            text += &format!(".implements {}\n", pool.descriptor(interface));
        }
        let mut fields: Vec<_> = class.fields.iter().collect();
        fields.sort_by_cached_key(|field| pool.describe_field(field.id));
        for field in fields {
            let reference = pool.field(field.id);
            let (name, ty) = (pool.string(reference.name), pool.descriptor(reference.ty));
            text += &format!(".field {}{name}:{ty}\n", flags(field.access));
        }
        let mut methods: Vec<_> = class.methods.iter().collect();
        methods.sort_by_cached_key(|method| pool.describe_method(method.id));
        for method in methods {
            text += &format!("\n{}", self.disassemble_method(method)?);
        }
        Ok(text)
    }

    /// One method.
    pub fn disassemble_method(&self, method: &Method) -> Result<String> {
        let pool = &self.pool;
        let (name, proto) = (pool.method_name(method.id), pool.method(method.id).proto);
        let mut text = format!(
            ".method {}{name}{}\n",
            flags(method.access),
            pool.signature(proto)
        );
        if let Some(code) = &method.code {
            text += &code.decode(pool)?.disassemble(pool);
        }
        Ok(text)
    }
}

impl Pool<'_> {
    /// A method as smali writes it: `Lowner;->name(I)V`.
    pub fn describe_method(&self, id: MethodId) -> String {
        let method = self.method(id);
        let (owner, name) = (self.descriptor(method.owner), self.string(method.name));
        format!("{owner}->{name}{}", self.signature(method.proto))
    }

    /// A field as smali writes it: `Lowner;->name:I`.
    pub fn describe_field(&self, id: FieldId) -> String {
        let field = self.field(id);
        let (owner, name) = (self.descriptor(field.owner), self.string(field.name));
        format!("{owner}->{name}:{}", self.descriptor(field.ty))
    }
}

fn flags(access: Access) -> String {
    let names = [
        (Access::PUBLIC, "public "),
        (Access::PRIVATE, "private "),
        (Access::PROTECTED, "protected "),
        (Access::STATIC, "static "),
        (Access::FINAL, "final "),
        (Access::NATIVE, "native "),
        (Access::INTERFACE, "interface "),
        (Access::ABSTRACT, "abstract "),
        (Access::SYNTHETIC, "synthetic "),
        (Access::CONSTRUCTOR, "constructor "),
    ];
    names
        .into_iter()
        .filter(|&(flag, _)| access.any(flag))
        .map(|(_, name)| name)
        .collect()
}

impl Body {
    /// Its instructions, labels, lines and try ranges, one to a line.
    pub fn disassemble(&self, pool: &Pool) -> String {
        let mut printer = Printer {
            pool,
            numbers: vec![0; self.label_count()],
        };
        let labels = self.items.iter().filter_map(|item| match item {
            Item::Label(label) => Some(label),
            _ => None,
        });
        for (number, label) in labels.enumerate() {
            printer.numbers[label.index()] = number;
        }

        let mut lines = vec![format!("    .registers {}", self.registers)];
        let mut covering: &[Handler] = &[];
        for (position, item) in self.items.iter().enumerate() {
            match item {
                Item::Label(label) => lines.push(format!("  {}", printer.label(*label))),
                Item::Debug(DebugEvent::Line(line)) => lines.push(format!("    .line {line}")),
                Item::Debug(_) => {}
                Item::Instruction(instruction) => {
                    if covering.is_empty() {
                        covering = self.handlers(instruction.catch);
                        lines.extend(printer.try_start(covering));
                    }
                    lines.push(format!("    {}", printer.instruction(instruction)));
                    let next = self.items[position + 1..]
                        .iter()
                        .find_map(|item| match item {
                            Item::Instruction(next) => Some(self.handlers(next.catch)),
                            _ => None,
                        });
                    if !covering.is_empty() && next != Some(covering) {
                        lines.push("    .end try".into());
                        covering = &[];
                    }
                }
            }
        }
        lines.join("\n") + "\n"
    }
}

struct Printer<'a> {
    pool: &'a Pool<'a>,
    /// Each label's number, in order of position.
    numbers: Vec<usize>,
}

impl Printer<'_> {
    fn label(&self, label: Label) -> String {
        format!(":L{}", self.numbers[label.index()])
    }

    fn try_start(&self, handlers: &[Handler]) -> Option<String> {
        let describe = |handler: &Handler| {
            let ty = handler.ty.map_or("any", |ty| self.pool.descriptor(ty));
            format!("{ty} -> {}", self.label(handler.target))
        };
        let handlers: Vec<_> = handlers.iter().map(describe).collect();
        (!handlers.is_empty()).then(|| format!("    .try {}", handlers.join(", ")))
    }

    fn instruction(&self, instruction: &Instruction) -> String {
        let op = instruction.op;
        let mut parts: Vec<_> = instruction
            .registers
            .iter()
            .map(|at| format!("v{at}"))
            .collect();
        if op.with_range() != op.without_range() {
            parts = vec![format!("{{{}}}", parts.join(", "))];
        }
        parts.extend(self.operand(&instruction.operand));
        format!("{} {}", op.name(), parts.join(", "))
            .trim_end()
            .into()
    }

    fn operand(&self, operand: &Operand) -> Option<String> {
        let pool = self.pool;
        Some(match *operand {
            Operand::None => return None,
            Operand::Literal(value) => value.to_string(),
            Operand::String(id) => format!("{:?}", pool.string(id)),
            Operand::Type(id) => pool.descriptor(id).into(),
            Operand::Field(id) => pool.describe_field(id),
            Operand::Method(id) => pool.describe_method(id),
            Operand::Proto(id) => pool.signature(id),
            Operand::MethodHandle(id) => match pool.method_handle(id) {
                MethodHandle::Field(kind, id) => format!("{kind}@{}", pool.describe_field(id)),
                MethodHandle::Method(kind, id) => format!("{kind}@{}", pool.describe_method(id)),
            },
            Operand::CallSite(_) => "call site".into(),
            Operand::Polymorphic(method, proto) => {
                format!(
                    "{}, {}",
                    pool.describe_method(method),
                    pool.signature(proto)
                )
            }
            Operand::Target(label) => self.label(label),
            Operand::Cases(ref cases) => {
                let case = |&(key, label): &(i32, Label)| format!("{key} -> {}", self.label(label));
                cases.iter().map(case).collect::<Vec<_>>().join(", ")
            }
            Operand::Array(ref data) => format!("{} x {}", data.width, hex::encode(&data.bytes)),
        })
    }
}
