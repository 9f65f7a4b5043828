//! The Dalvik instruction set: each opcode's name, format and the table it refers to.

use super::ids::Table;

/// How an instruction's operands are packed, named as in the Dalvik specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(super) enum Format {
    F10x, F12x, F11n, F11x, F10t,
    F20t, F22x, F21t, F21s, F21h, F21c, F23x, F22b, F22t, F22s, F22c,
    F30t, F32x, F31i, F31t, F31c, F35c, F3rc,
    F45cc, F4rcc, F51l,
}

impl Format {
    /// The length in 16-bit code units.
    pub(super) const fn units(self) -> u32 {
        use Format::*;
        match self {
            F10x | F12x | F11n | F11x | F10t => 1,
            F20t | F22x | F21t | F21s | F21h | F21c | F23x | F22b | F22t | F22s | F22c => 2,
            F30t | F32x | F31i | F31t | F31c | F35c | F3rc => 3,
            F45cc | F4rcc => 4,
            F51l => 5,
        }
    }
}

/// What the loops over all code need to know about an opcode, in one look-up.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub op: Op,
    pub format: Format,
    pub units: u8,
    pub table: Option<Table>,
}

macro_rules! opcodes {
    (@table) => { None };
    (@table $table:ident) => { Some(Table::$table) };
    ($($byte:literal $op:ident $name:literal $format:ident $($table:ident)?;)*) => {
        /// A Dalvik opcode. `op as u8` is its byte.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Op {
            $(#[doc = concat!("`", $name, "`")] $op = $byte,)*
        }

        pub(super) static SHAPES: [Option<Shape>; 256] = {
            let mut shapes = [None; 256];
            $(shapes[$byte] = Some(Shape {
                op: Op::$op,
                format: Format::$format,
                units: Format::$format.units() as u8,
                table: opcodes!(@table $($table)?),
            });)*
            shapes
        };

        impl Op {
            /// The name that smali uses.
            pub fn name(self) -> &'static str {
                match self { $(Op::$op => $name,)* }
            }

            pub(super) fn format(self) -> Format {
                match self { $(Op::$op => Format::$format,)* }
            }

            pub(super) fn table(self) -> Option<Table> {
                match self { $(Op::$op => opcodes!(@table $($table)?),)* }
            }
        }
    };
}

impl Op {
    /// The opcode with this byte, unless the byte is unassigned.
    pub fn from_byte(byte: u8) -> Option<Op> {
        SHAPES[usize::from(byte)].map(|shape| shape.op)
    }

    /// The opcode `distance` places on, within a run of related opcodes.
    pub(super) fn shifted(self, distance: i8) -> Op {
        Op::from_byte((self as u8).wrapping_add_signed(distance)).unwrap_or(self)
    }

    /// The form that lists its registers, for a `/range` opcode; otherwise the opcode itself.
    pub fn without_range(self) -> Op {
        match self as u8 {
            0x74..=0x78 => self.shifted(-6),
            0x25 | 0xfb | 0xfd => self.shifted(-1),
            _ => self,
        }
    }

    /// The `/range` form, for an opcode that has one; otherwise the opcode itself.
    pub fn with_range(self) -> Op {
        match self as u8 {
            0x6e..=0x72 => self.shifted(6),
            0x24 | 0xfa | 0xfc => self.shifted(1),
            _ => self,
        }
    }

    /// Whether this is any `invoke-*`.
    pub fn is_invoke(self) -> bool {
        matches!(self as u8, 0x6e..=0x78 | 0xfa..=0xfd)
    }

    /// Whether this is any `return*`.
    pub fn is_return(self) -> bool {
        (Op::ReturnVoid..=Op::ReturnObject).contains(&self)
    }

    /// Whether this is any `move-result*`.
    pub fn is_move_result(self) -> bool {
        (Op::MoveResult..=Op::MoveResultObject).contains(&self)
    }

    /// Whether this is any `goto*`.
    pub fn is_goto(self) -> bool {
        (Op::Goto..=Op::Goto32).contains(&self)
    }

    /// Whether this is any `iget*` or `iput*`.
    pub fn is_instance_access(self) -> bool {
        (Op::Iget..=Op::IputShort).contains(&self)
    }

    /// Whether this is any `sget*` or `sput*`.
    pub fn is_static_access(self) -> bool {
        (Op::Sget..=Op::SputShort).contains(&self)
    }

    /// Whether control can reach the next instruction.
    pub fn continues(self) -> bool {
        !(self.is_return() || self.is_goto() || self == Op::Throw)
    }

    /// Whether ART's verifier gives this instruction an edge to the handlers that cover it.
    pub fn can_throw(self) -> bool {
        let divides = matches!(
            self as u8,
            0x93 | 0x94 | 0x9e | 0x9f | 0xb3 | 0xb4 | 0xbe | 0xbf | 0xd3 | 0xd4 | 0xdb | 0xdc
        );
        divides || matches!(self as u8, 0x1a..=0x27 | 0x44..=0x78 | 0xfa..=0xff)
    }
}

opcodes! {
    0x00 Nop "nop" F10x;
    0x01 Move "move" F12x;
    0x02 MoveFrom16 "move/from16" F22x;
    0x03 Move16 "move/16" F32x;
    0x04 MoveWide "move-wide" F12x;
    0x05 MoveWideFrom16 "move-wide/from16" F22x;
    0x06 MoveWide16 "move-wide/16" F32x;
    0x07 MoveObject "move-object" F12x;
    0x08 MoveObjectFrom16 "move-object/from16" F22x;
    0x09 MoveObject16 "move-object/16" F32x;
    0x0a MoveResult "move-result" F11x;
    0x0b MoveResultWide "move-result-wide" F11x;
    0x0c MoveResultObject "move-result-object" F11x;
    0x0d MoveException "move-exception" F11x;
    0x0e ReturnVoid "return-void" F10x;
    0x0f Return "return" F11x;
    0x10 ReturnWide "return-wide" F11x;
    0x11 ReturnObject "return-object" F11x;
    0x12 Const4 "const/4" F11n;
    0x13 Const16 "const/16" F21s;
    0x14 Const "const" F31i;
    0x15 ConstHigh16 "const/high16" F21h;
    0x16 ConstWide16 "const-wide/16" F21s;
    0x17 ConstWide32 "const-wide/32" F31i;
    0x18 ConstWide "const-wide" F51l;
    0x19 ConstWideHigh16 "const-wide/high16" F21h;
    0x1a ConstString "const-string" F21c String;
    0x1b ConstStringJumbo "const-string/jumbo" F31c String;
    0x1c ConstClass "const-class" F21c Type;
    0x1d MonitorEnter "monitor-enter" F11x;
    0x1e MonitorExit "monitor-exit" F11x;
    0x1f CheckCast "check-cast" F21c Type;
    0x20 InstanceOf "instance-of" F22c Type;
    0x21 ArrayLength "array-length" F12x;
    0x22 NewInstance "new-instance" F21c Type;
    0x23 NewArray "new-array" F22c Type;
    0x24 FilledNewArray "filled-new-array" F35c Type;
    0x25 FilledNewArrayRange "filled-new-array/range" F3rc Type;
    0x26 FillArrayData "fill-array-data" F31t;
    0x27 Throw "throw" F11x;
    0x28 Goto "goto" F10t;
    0x29 Goto16 "goto/16" F20t;
    0x2a Goto32 "goto/32" F30t;
    0x2b PackedSwitch "packed-switch" F31t;
    0x2c SparseSwitch "sparse-switch" F31t;
    0x2d CmplFloat "cmpl-float" F23x;
    0x2e CmpgFloat "cmpg-float" F23x;
    0x2f CmplDouble "cmpl-double" F23x;
    0x30 CmpgDouble "cmpg-double" F23x;
    0x31 CmpLong "cmp-long" F23x;
    0x32 IfEq "if-eq" F22t;
    0x33 IfNe "if-ne" F22t;
    0x34 IfLt "if-lt" F22t;
    0x35 IfGe "if-ge" F22t;
    0x36 IfGt "if-gt" F22t;
    0x37 IfLe "if-le" F22t;
    0x38 IfEqz "if-eqz" F21t;
    0x39 IfNez "if-nez" F21t;
    0x3a IfLtz "if-ltz" F21t;
    0x3b IfGez "if-gez" F21t;
    0x3c IfGtz "if-gtz" F21t;
    0x3d IfLez "if-lez" F21t;
    0x44 Aget "aget" F23x;
    0x45 AgetWide "aget-wide" F23x;
    0x46 AgetObject "aget-object" F23x;
    0x47 AgetBoolean "aget-boolean" F23x;
    0x48 AgetByte "aget-byte" F23x;
    0x49 AgetChar "aget-char" F23x;
    0x4a AgetShort "aget-short" F23x;
    0x4b Aput "aput" F23x;
    0x4c AputWide "aput-wide" F23x;
    0x4d AputObject "aput-object" F23x;
    0x4e AputBoolean "aput-boolean" F23x;
    0x4f AputByte "aput-byte" F23x;
    0x50 AputChar "aput-char" F23x;
    0x51 AputShort "aput-short" F23x;
    0x52 Iget "iget" F22c Field;
    0x53 IgetWide "iget-wide" F22c Field;
    0x54 IgetObject "iget-object" F22c Field;
    0x55 IgetBoolean "iget-boolean" F22c Field;
    0x56 IgetByte "iget-byte" F22c Field;
    0x57 IgetChar "iget-char" F22c Field;
    0x58 IgetShort "iget-short" F22c Field;
    0x59 Iput "iput" F22c Field;
    0x5a IputWide "iput-wide" F22c Field;
    0x5b IputObject "iput-object" F22c Field;
    0x5c IputBoolean "iput-boolean" F22c Field;
    0x5d IputByte "iput-byte" F22c Field;
    0x5e IputChar "iput-char" F22c Field;
    0x5f IputShort "iput-short" F22c Field;
    0x60 Sget "sget" F21c Field;
    0x61 SgetWide "sget-wide" F21c Field;
    0x62 SgetObject "sget-object" F21c Field;
    0x63 SgetBoolean "sget-boolean" F21c Field;
    0x64 SgetByte "sget-byte" F21c Field;
    0x65 SgetChar "sget-char" F21c Field;
    0x66 SgetShort "sget-short" F21c Field;
    0x67 Sput "sput" F21c Field;
    0x68 SputWide "sput-wide" F21c Field;
    0x69 SputObject "sput-object" F21c Field;
    0x6a SputBoolean "sput-boolean" F21c Field;
    0x6b SputByte "sput-byte" F21c Field;
    0x6c SputChar "sput-char" F21c Field;
    0x6d SputShort "sput-short" F21c Field;
    0x6e InvokeVirtual "invoke-virtual" F35c Method;
    0x6f InvokeSuper "invoke-super" F35c Method;
    0x70 InvokeDirect "invoke-direct" F35c Method;
    0x71 InvokeStatic "invoke-static" F35c Method;
    0x72 InvokeInterface "invoke-interface" F35c Method;
    0x74 InvokeVirtualRange "invoke-virtual/range" F3rc Method;
    0x75 InvokeSuperRange "invoke-super/range" F3rc Method;
    0x76 InvokeDirectRange "invoke-direct/range" F3rc Method;
    0x77 InvokeStaticRange "invoke-static/range" F3rc Method;
    0x78 InvokeInterfaceRange "invoke-interface/range" F3rc Method;
    0x7b NegInt "neg-int" F12x;
    0x7c NotInt "not-int" F12x;
    0x7d NegLong "neg-long" F12x;
    0x7e NotLong "not-long" F12x;
    0x7f NegFloat "neg-float" F12x;
    0x80 NegDouble "neg-double" F12x;
    0x81 IntToLong "int-to-long" F12x;
    0x82 IntToFloat "int-to-float" F12x;
    0x83 IntToDouble "int-to-double" F12x;
    0x84 LongToInt "long-to-int" F12x;
    0x85 LongToFloat "long-to-float" F12x;
    0x86 LongToDouble "long-to-double" F12x;
    0x87 FloatToInt "float-to-int" F12x;
    0x88 FloatToLong "float-to-long" F12x;
    0x89 FloatToDouble "float-to-double" F12x;
    0x8a DoubleToInt "double-to-int" F12x;
    0x8b DoubleToLong "double-to-long" F12x;
    0x8c DoubleToFloat "double-to-float" F12x;
    0x8d IntToByte "int-to-byte" F12x;
    0x8e IntToChar "int-to-char" F12x;
    0x8f IntToShort "int-to-short" F12x;
    0x90 AddInt "add-int" F23x;
    0x91 SubInt "sub-int" F23x;
    0x92 MulInt "mul-int" F23x;
    0x93 DivInt "div-int" F23x;
    0x94 RemInt "rem-int" F23x;
    0x95 AndInt "and-int" F23x;
    0x96 OrInt "or-int" F23x;
    0x97 XorInt "xor-int" F23x;
    0x98 ShlInt "shl-int" F23x;
    0x99 ShrInt "shr-int" F23x;
    0x9a UshrInt "ushr-int" F23x;
    0x9b AddLong "add-long" F23x;
    0x9c SubLong "sub-long" F23x;
    0x9d MulLong "mul-long" F23x;
    0x9e DivLong "div-long" F23x;
    0x9f RemLong "rem-long" F23x;
    0xa0 AndLong "and-long" F23x;
    0xa1 OrLong "or-long" F23x;
    0xa2 XorLong "xor-long" F23x;
    0xa3 ShlLong "shl-long" F23x;
    0xa4 ShrLong "shr-long" F23x;
    0xa5 UshrLong "ushr-long" F23x;
    0xa6 AddFloat "add-float" F23x;
    0xa7 SubFloat "sub-float" F23x;
    0xa8 MulFloat "mul-float" F23x;
    0xa9 DivFloat "div-float" F23x;
    0xaa RemFloat "rem-float" F23x;
    0xab AddDouble "add-double" F23x;
    0xac SubDouble "sub-double" F23x;
    0xad MulDouble "mul-double" F23x;
    0xae DivDouble "div-double" F23x;
    0xaf RemDouble "rem-double" F23x;
    0xb0 AddInt2Addr "add-int/2addr" F12x;
    0xb1 SubInt2Addr "sub-int/2addr" F12x;
    0xb2 MulInt2Addr "mul-int/2addr" F12x;
    0xb3 DivInt2Addr "div-int/2addr" F12x;
    0xb4 RemInt2Addr "rem-int/2addr" F12x;
    0xb5 AndInt2Addr "and-int/2addr" F12x;
    0xb6 OrInt2Addr "or-int/2addr" F12x;
    0xb7 XorInt2Addr "xor-int/2addr" F12x;
    0xb8 ShlInt2Addr "shl-int/2addr" F12x;
    0xb9 ShrInt2Addr "shr-int/2addr" F12x;
    0xba UshrInt2Addr "ushr-int/2addr" F12x;
    0xbb AddLong2Addr "add-long/2addr" F12x;
    0xbc SubLong2Addr "sub-long/2addr" F12x;
    0xbd MulLong2Addr "mul-long/2addr" F12x;
    0xbe DivLong2Addr "div-long/2addr" F12x;
    0xbf RemLong2Addr "rem-long/2addr" F12x;
    0xc0 AndLong2Addr "and-long/2addr" F12x;
    0xc1 OrLong2Addr "or-long/2addr" F12x;
    0xc2 XorLong2Addr "xor-long/2addr" F12x;
    0xc3 ShlLong2Addr "shl-long/2addr" F12x;
    0xc4 ShrLong2Addr "shr-long/2addr" F12x;
    0xc5 UshrLong2Addr "ushr-long/2addr" F12x;
    0xc6 AddFloat2Addr "add-float/2addr" F12x;
    0xc7 SubFloat2Addr "sub-float/2addr" F12x;
    0xc8 MulFloat2Addr "mul-float/2addr" F12x;
    0xc9 DivFloat2Addr "div-float/2addr" F12x;
    0xca RemFloat2Addr "rem-float/2addr" F12x;
    0xcb AddDouble2Addr "add-double/2addr" F12x;
    0xcc SubDouble2Addr "sub-double/2addr" F12x;
    0xcd MulDouble2Addr "mul-double/2addr" F12x;
    0xce DivDouble2Addr "div-double/2addr" F12x;
    0xcf RemDouble2Addr "rem-double/2addr" F12x;
    0xd0 AddIntLit16 "add-int/lit16" F22s;
    0xd1 RsubInt "rsub-int" F22s;
    0xd2 MulIntLit16 "mul-int/lit16" F22s;
    0xd3 DivIntLit16 "div-int/lit16" F22s;
    0xd4 RemIntLit16 "rem-int/lit16" F22s;
    0xd5 AndIntLit16 "and-int/lit16" F22s;
    0xd6 OrIntLit16 "or-int/lit16" F22s;
    0xd7 XorIntLit16 "xor-int/lit16" F22s;
    0xd8 AddIntLit8 "add-int/lit8" F22b;
    0xd9 RsubIntLit8 "rsub-int/lit8" F22b;
    0xda MulIntLit8 "mul-int/lit8" F22b;
    0xdb DivIntLit8 "div-int/lit8" F22b;
    0xdc RemIntLit8 "rem-int/lit8" F22b;
    0xdd AndIntLit8 "and-int/lit8" F22b;
    0xde OrIntLit8 "or-int/lit8" F22b;
    0xdf XorIntLit8 "xor-int/lit8" F22b;
    0xe0 ShlIntLit8 "shl-int/lit8" F22b;
    0xe1 ShrIntLit8 "shr-int/lit8" F22b;
    0xe2 UshrIntLit8 "ushr-int/lit8" F22b;
    0xfa InvokePolymorphic "invoke-polymorphic" F45cc Method;
    0xfb InvokePolymorphicRange "invoke-polymorphic/range" F4rcc Method;
    0xfc InvokeCustom "invoke-custom" F35c CallSite;
    0xfd InvokeCustomRange "invoke-custom/range" F3rc CallSite;
    0xfe ConstMethodHandle "const-method-handle" F21c MethodHandle;
    0xff ConstMethodType "const-method-type" F21c Proto;
}
