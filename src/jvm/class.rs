//! Translates one class: its header, fields, methods and attributes.

use super::analysis::{Kind, Signature};
use super::annotations::{self, Annotator, Set};
use super::code::{self, Context};
use super::constants::{Attributes, Constants, MAX_UTF8, Members, Put, internal_name};
use super::program::{Definition, Program};
use super::{Cause, Class, Failure, Result, nesting};
use crate::dex::{Access, Body, Field, Instruction, Method, Op, Operand, Value};

const CLASS_FLAGS: u32 = 0x7611;
const FIELD_FLAGS: u32 = 0x50df;
const METHOD_FLAGS: u32 = 0x1dff;
const SUPER: u16 = 0x20;

pub(super) fn translate<'a>(
    program: &'a Program<'a>,
    definition: Definition<'a>,
    failures: &mut Vec<Failure>,
) -> Result<Class> {
    let Definition { pool, class } = definition;
    let annotations = pool.annotations(class.annotations)?;
    let mut translator = Translator {
        context: Context {
            program,
            definition,
            constants: Constants::for_members(class.fields.len() + class.methods.len()),
            methods: Members::default(),
        },
        fields: Members::default(),
        late_values: Vec::new(),
        failures,
    };
    class
        .fields
        .iter()
        .try_for_each(|field| translator.field(field))?;
    class
        .methods
        .iter()
        .try_for_each(|method| translator.method(method, &annotations))?;
    translator.missing_initialiser()?;
    let Translator {
        context: Context {
            mut constants,
            methods,
            ..
        },
        fields,
        ..
    } = translator;

    let mut middle = Vec::new();
    let implied = if definition.is_interface() {
        Access::ABSTRACT.0 as u16
    } else {
        SUPER
    };
    middle.u16((class.access.0 & CLASS_FLAGS) as u16 | implied);
    middle.u16(constants.class(definition.descriptor()));
    middle.u16(
        class
            .superclass
            .map_or(0, |ty| constants.class(pool.descriptor(ty))),
    );
    middle.u16(constants.length(class.interfaces.len()));
    class
        .interfaces
        .iter()
        .for_each(|&ty| middle.u16(constants.class(pool.descriptor(ty))));
    fields.write(&mut constants, &mut middle);
    methods.write(&mut constants, &mut middle);

    let mut attributes = Attributes::default();
    if let Some(name) = class.source_file {
        let index = constants.utf8(pool.string_bytes(name));
        attributes.add(&mut constants, "SourceFile", &index.to_be_bytes());
    }
    let descriptor = definition.descriptor();
    nesting::describe(
        descriptor,
        program.nesting(descriptor),
        &mut constants,
        &mut attributes,
    );
    Annotator {
        pool,
        constants: &mut constants,
        attributes: &mut attributes,
    }
    .annotate(&annotations);
    let bytes = constants.into_class_file(&middle, attributes)?;
    Ok(Class {
        name: internal_name(descriptor).into(),
        bytes,
    })
}

struct Translator<'a, 'f> {
    context: Context<'a>,
    fields: Members,
    /// Code for the class initialiser, to set the static values that no attribute can hold.
    late_values: Vec<Instruction>,
    failures: &'f mut Vec<Failure>,
}

impl Translator<'_, '_> {
    fn field(&mut self, field: &Field) -> Result<()> {
        let pool = self.context.definition.pool;
        let reference = pool.field(field.id);
        let ty = pool.descriptor(reference.ty);
        let mut attributes = Attributes::default();
        let value = field
            .value
            .map(|value| pool.static_value(value))
            .transpose()?;
        let constant = value
            .map(|value| self.initial_value(field, ty, &value))
            .transpose()?;

        let constants = &mut self.context.constants;
        if let Some(Some(index)) = constant {
            attributes.add(constants, "ConstantValue", &index.to_be_bytes());
        }
        let annotations = pool.annotations(field.annotations)?;
        Annotator {
            pool,
            constants,
            attributes: &mut attributes,
        }
        .annotate(&annotations);
        let access = (field.access.0 & FIELD_FLAGS) as u16;
        self.fields.add(
            constants,
            access,
            pool.string(reference.name),
            ty,
            &attributes,
        );
        Ok(())
    }

    /// The constant for a field's `ConstantValue`, if that is how its value is set.
    fn initial_value(&mut self, field: &Field, ty: &str, value: &Value) -> Result<Option<u16>> {
        let (pool, constants) = (self.context.definition.pool, &mut self.context.constants);
        let mistyped = Cause::Invalid("a static value is not of its field's type");
        let (op, operand) = match *value {
            Value::Null => return Ok(None),
            Value::String(id)
                if ty == "Ljava/lang/String;" && pool.string_bytes(id).len() <= MAX_UTF8 =>
            {
                return Ok(Some(constants.string(pool.string_bytes(id))));
            }
            Value::String(id) => (Op::ConstString, id.into()),
            Value::Type(id) => (Op::ConstClass, id.into()),
            Value::MethodType(id) => (Op::ConstMethodType, id.into()),
            Value::MethodHandle(id) => (Op::ConstMethodHandle, Operand::MethodHandle(id)),
            _ => {
                let constant = annotations::primitive(value, constants);
                let matching = constant.filter(|&(letter, _)| ty.as_bytes() == [letter]);
                return matching.map(|(_, index)| Some(index)).ok_or(mistyped);
            }
        };
        self.late_values.push(Instruction::new(op, [0], operand));
        self.late_values
            .push(Instruction::new(Op::SputObject, [0], field.id));
        Ok(None)
    }

    fn method(&mut self, method: &Method, class_annotations: &Set) -> Result<()> {
        let Definition { pool, class } = self.context.definition;
        let (name, proto) = (pool.method_name(method.id), pool.method(method.id).proto);
        let mut attributes = Attributes::default();
        let mut access = method.access;
        if let Some(code) = &method.code {
            // The code itself takes the monitor, and hooks may have to run before it does.
            access = access.without(Access::SYNCHRONIZED);
            let signature = Signature {
                receiver: (!access.any(Access::STATIC)).then_some(class.id),
                parameters: &pool.proto(proto).parameters,
                returns: Kind::of(pool.descriptor(pool.proto(proto).returns)),
            };
            let body = code.decode(pool).map_err(Cause::from);
            let content = body
                .and_then(|body| self.code(name, body, signature))
                .or_else(|cause| {
                    let failure = Failure {
                        item: pool.describe_method(method.id),
                        cause,
                    };
                    let message = failure.to_string();
                    self.failures.push(failure);
                    code::throwing(&mut self.context, signature, &message)
                })?;
            attributes.add(&mut self.context.constants, "Code", &content);
        }

        let Context {
            constants, methods, ..
        } = &mut self.context;
        let mut annotator = Annotator {
            pool,
            constants,
            attributes: &mut attributes,
        };
        annotator.annotate(&pool.annotations(method.annotations)?);
        annotator.annotate_parameters(&pool.parameter_annotations(method.parameter_annotations)?);
        if class.access.any(Access::ANNOTATION) {
            annotator.default(class_annotations, name);
        }
        let access = (access.0 & METHOD_FLAGS) as u16;
        methods.add(constants, access, name, &pool.signature(proto), &attributes);
        Ok(())
    }

    fn code(&mut self, name: &str, mut body: Body, signature: Signature) -> Result<Vec<u8>> {
        if name == "<clinit>" && !self.late_values.is_empty() {
            body.registers = body.registers.max(1);
            body.insert_at_entry(self.late_values.drain(..));
        }
        code::translate(&mut self.context, name, &body, signature)
    }

    fn missing_initialiser(&mut self) -> Result<()> {
        if self.late_values.is_empty() {
            return Ok(());
        }
        let mut body = Body::new(1, 0);
        body.push(Op::ReturnVoid, [], ());
        let content = self.code("<clinit>", body, Signature::default())?;
        self.context
            .add_method(Access::STATIC, "<clinit>", "()V", &content);
        Ok(())
    }
}
