//! Debug information: the byte-coded program that gives a method's lines and local names.

use super::bytes::{Cursor, Put};
use super::error::{Error, Result};
use super::ids::{NO_INDEX, StringId, Table, TypeId};

const END: u8 = 0;
const ADVANCE_ADDRESS: u8 = 1;
const ADVANCE_LINE: u8 = 2;
const START_LOCAL: u8 = 3;
const START_GENERIC_LOCAL: u8 = 4;
const END_LOCAL: u8 = 5;
const RESTART_LOCAL: u8 = 6;
const PROLOGUE_END: u8 = 7;
const EPILOGUE_BEGIN: u8 = 8;
const SET_FILE: u8 = 9;
const FIRST_SPECIAL: u8 = 10;
const LINE_BASE: i32 = -4;
const LINE_RANGE: u8 = 15;

/// A named local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    /// Its name.
    pub name: Option<StringId>,
    /// Its type.
    pub ty: Option<TypeId>,
    /// Its generic signature.
    pub signature: Option<StringId>,
}

/// Something that a debugger learns at a position in a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugEvent {
    /// A source line starts.
    Line(u32),
    /// A register starts to hold a variable.
    StartLocal(u16, Local),
    /// A register stops holding its variable.
    EndLocal(u16),
    /// A register holds its last variable again.
    RestartLocal(u16),
    /// The prologue ends.
    PrologueEnd,
    /// The epilogue begins.
    EpilogueBegin,
    /// Later lines are in another file.
    File(Option<StringId>),
}

/// Runs a debug program, passing each id through `map`.
pub(super) struct DebugReader<'a, M> {
    pub cursor: Cursor<'a>,
    pub line: u32,
    pub parameter_count: u32,
    address: u32,
    map: M,
}

impl<'a, M: FnMut(Table, u32) -> Result<u32>> DebugReader<'a, M> {
    /// `start` is the address that the program's address 0 now has.
    pub fn new(program: &'a [u8], start: u32, map: M) -> Result<Self> {
        let mut cursor = Cursor(program);
        let (line, parameter_count) = (cursor.uleb()?, cursor.uleb()?);
        Ok(DebugReader {
            cursor,
            line,
            parameter_count,
            address: start,
            map,
        })
    }

    fn optional(&mut self, table: Table) -> Result<Option<u32>> {
        self.cursor
            .uleb()?
            .checked_sub(1)
            .map(|index| (self.map)(table, index))
            .transpose()
    }

    /// Reads an optional string. The program starts with one for each parameter.
    pub fn name(&mut self) -> Result<Option<StringId>> {
        Ok(self.optional(Table::String)?.map(StringId))
    }

    fn register(&mut self) -> Result<u16> {
        let register = self.cursor.uleb()?.try_into();
        register.map_err(|_| Error::Corrupt("a local variable's register is out of range"))
    }

    /// The next event and its address, once the parameter names have been read.
    #[inline]
    pub fn event(&mut self) -> Result<Option<(u32, DebugEvent)>> {
        loop {
            let event = match self.cursor.u8()? {
                END => return Ok(None),
                ADVANCE_ADDRESS => {
                    self.address = self.address.saturating_add(self.cursor.uleb()?);
                    continue;
                }
                ADVANCE_LINE => {
                    self.line = self.line.wrapping_add_signed(self.cursor.sleb()?);
                    continue;
                }
                code @ (START_LOCAL | START_GENERIC_LOCAL) => {
                    let (register, name) = (self.register()?, self.name()?);
                    let ty = self.optional(Table::Type)?.map(TypeId);
                    let signature = if code == START_LOCAL {
                        None
                    } else {
                        self.name()?
                    };
                    DebugEvent::StartLocal(
                        register,
                        Local {
                            name,
                            ty,
                            signature,
                        },
                    )
                }
                END_LOCAL => DebugEvent::EndLocal(self.register()?),
                RESTART_LOCAL => DebugEvent::RestartLocal(self.register()?),
                PROLOGUE_END => DebugEvent::PrologueEnd,
                EPILOGUE_BEGIN => DebugEvent::EpilogueBegin,
                SET_FILE => DebugEvent::File(self.name()?),
                special => {
                    let step = special - FIRST_SPECIAL;
                    self.address = self.address.saturating_add((step / LINE_RANGE).into());
                    let lines = LINE_BASE + i32::from(step % LINE_RANGE);
                    self.line = self.line.wrapping_add_signed(lines);
                    DebugEvent::Line(self.line)
                }
            };
            return Ok(Some((self.address, event)));
        }
    }
}

/// Writes a debug program: a name for each parameter, then events in order of address.
pub(super) struct DebugWriter<'a> {
    out: &'a mut Vec<u8>,
    address: u32,
    line: u32,
}

impl<'a> DebugWriter<'a> {
    pub fn new(out: &'a mut Vec<u8>, line: u32, parameter_count: u32) -> Self {
        out.uleb(line);
        out.uleb(parameter_count);
        DebugWriter {
            out,
            address: 0,
            line,
        }
    }

    pub fn name(&mut self, name: Option<StringId>) {
        self.out
            .uleb(name.map_or(NO_INDEX, |id| id.0).wrapping_add(1));
    }

    fn advance(&mut self, units: u32) {
        if units > 0 {
            self.out.push(ADVANCE_ADDRESS);
            self.out.uleb(units);
        }
    }

    fn on_register(&mut self, code: u8, register: u16) {
        self.out.push(code);
        self.out.uleb(register.into());
    }

    #[inline]
    fn position(&mut self, mut units: u32, line: u32) {
        let mut lines = line.wrapping_sub(self.line) as i32;
        self.line = line;
        if !(LINE_BASE..LINE_BASE + i32::from(LINE_RANGE)).contains(&lines) {
            self.out.push(ADVANCE_LINE);
            self.out.sleb(lines);
            lines = 0;
        }
        let special = FIRST_SPECIAL + (lines - LINE_BASE) as u8;
        if units > u32::from((u8::MAX - special) / LINE_RANGE) {
            self.advance(std::mem::take(&mut units));
        }
        self.out.push(special + units as u8 * LINE_RANGE);
    }

    #[inline]
    pub fn event(&mut self, address: u32, event: DebugEvent) {
        let units = address - std::mem::replace(&mut self.address, address);
        if !matches!(event, DebugEvent::Line(_)) {
            self.advance(units);
        }
        match event {
            DebugEvent::Line(line) => self.position(units, line),
            DebugEvent::StartLocal(
                register,
                Local {
                    name,
                    ty,
                    signature,
                },
            ) => {
                self.on_register(
                    signature.map_or(START_LOCAL, |_| START_GENERIC_LOCAL),
                    register,
                );
                self.name(name);
                self.out.uleb(ty.map_or(0, |id| id.0.wrapping_add(1)));
                if signature.is_some() {
                    self.name(signature);
                }
            }
            DebugEvent::EndLocal(register) => self.on_register(END_LOCAL, register),
            DebugEvent::RestartLocal(register) => self.on_register(RESTART_LOCAL, register),
            DebugEvent::PrologueEnd => self.out.push(PROLOGUE_END),
            DebugEvent::EpilogueBegin => self.out.push(EPILOGUE_BEGIN),
            DebugEvent::File(name) => {
                self.out.push(SET_FILE);
                self.name(name);
            }
        }
    }

    pub fn finish(self) {
        self.out.push(END);
    }
}
