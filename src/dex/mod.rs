//! Reads, edits and writes DEX files of versions 035 to 040. It knows nothing of apps.
//!
//! A [`Dex`] borrows its file, and what is not edited is never decoded: writing copies it and
//! renumbers its ids. Ids are stable while editing and may pass the format's 16-bit limits;
//! [`Dex::write`] sorts them, and spills classes into further files when they do not fit.
//!
//! Code is edited at two prices. [`Code`] scans, retargets and prepends on the encoded bytes.
//! [`Body`] is the decoded form, with labels, for any other change and for new methods.
//!
//! The link section and hidden-API flags, which only the platform's own files have, are dropped.
//!
//! ```
//! use reprise::dex::{Access, Body, Class, Dex, Instruction, Method, Op};
//!
//! let mut dex = Dex::new();
//! let owner = dex.pool.add_type("Lexample/Clock;");
//! let object = dex.pool.add_type("Ljava/lang/Object;");
//! let clock = dex.pool.add_method("Ljava/lang/System;", "nanoTime", "()J")?;
//!
//! let mut body = Body::new(2, 0);
//! body.push(Op::InvokeStatic, [], clock);
//! body.push(Op::MoveResultWide, [0], ());
//! body.push(Op::ReturnWide, [0], ());
//! let mut code = body.encode()?;
//!
//! let probe = dex.pool.add_method("Lexample/Probe;", "entered", "()V")?;
//! code.prepend(&[Instruction::new(Op::InvokeStatic, [], probe)])?;
//!
//! let now = dex.pool.add_method("Lexample/Clock;", "now", "()J")?;
//! let mut class = Class::new(owner, Access::PUBLIC, object);
//! class.methods.push(Method::new(now, Access::PUBLIC | Access::STATIC, code));
//! dex.classes.push(class);
//!
//! let files = dex.write()?;
//! let written = Dex::parse(&files[0])?;
//! assert!(written.disassemble(&written.classes[0])?.contains("Lexample/Probe;->entered()V"));
//! # Ok::<(), reprise::dex::Error>(())
//! ```

mod body;
mod bytes;
mod class;
mod code;
mod debug;
mod decode;
mod disassemble;
mod encode;
mod error;
mod ids;
mod instruction;
mod op;
mod pool;
mod read;
#[cfg(test)]
mod tests;
mod text;
mod value;
mod write;

pub use body::{Body, Catch, Handler, Item};
pub use class::{Access, Class, Field, Method};
pub use code::{Code, Lines, Scanned};
pub use debug::{DebugEvent, Local};
pub use error::{Error, Result};
pub use ids::{CallSiteId, FieldId, MethodHandleId, MethodId, ProtoId, StringId, TypeId};
pub use instruction::{ArrayData, Instruction, Label, Operand, Registers, Width};
pub use op::Op;
pub use pool::{FieldRef, MethodHandle, MethodRef, Pool, Proto, split_signature};
pub use text::{encode as modified_utf8, encode_units as modified_utf8_of_units};
pub use value::{Annotation, Annotations, ParameterAnnotations, StaticValue, Value, Visibility};

/// One DEX file, open for reading and editing.
#[derive(Clone)]
pub struct Dex<'a> {
    /// The format version, such as 35.
    pub version: u8,
    /// The strings, types and members that the classes refer to.
    pub pool: Pool<'a>,
    /// The classes defined here, in any order.
    pub classes: Vec<Class<'a>>,
}

impl Dex<'_> {
    /// An empty file of version 035, which every Android release loads.
    pub fn new() -> Self {
        Dex {
            version: 35,
            pool: Pool::default(),
            classes: Vec::new(),
        }
    }
}

impl Default for Dex<'_> {
    fn default() -> Self {
        Dex::new()
    }
}
