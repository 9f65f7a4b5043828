//! Writes failures as a JUnit 4 class, whose tests fail until the bugs are fixed.
//!
//! Inputs may be private or have no constructor that gives their state, so the tests use reflection.

use super::graph::{Form, Graph, Node, Slot, primitive};
use crate::concolic::Failure;
use crate::concolic::models::unboxed;
use crate::concolic::term::Sort;
use crate::concolic::texts::literal;

/// The name of the class.
pub const CLASS: &str = "ConcolicTest";

/// The source of a class with one test for each failure of unit mode.
pub fn junit(failures: &[Failure]) -> String {
    let mut tests = String::new();
    for (number, failure) in (1..).zip(failures) {
        let graph = failure
            .trace
            .call()
            .and_then(|it| serde_json::from_str::<Graph>(it).ok());
        let Some(graph) = graph else { continue };
        let inputs = failure
            .inputs
            .iter()
            .map(|(name, value)| format!("{name} = {value}"));
        for line in [failure.crash.to_string()].into_iter().chain(inputs) {
            // A Unicode escape counts even in a comment.
            let line = line
                .replace(|it: char| !matches!(it, ' '..='~'), "?")
                .replace("\\u", "\\ u");
            tests += &format!("  // {line}\n");
        }
        let body: String = statements(&graph)
            .iter()
            .map(|it| format!("    {it};\n"))
            .collect();
        tests += &format!(
            "  @Test\n  public void failure{number}() throws Throwable {{\n{body}  }}\n\n"
        );
    }
    include_str!("junit.java.txt").replace("$TESTS\n", &tests)
}

fn statements(graph: &Graph) -> Vec<String> {
    let (mut made, mut filled) = (Vec::new(), Vec::new());
    for (at, Node { class, form }) in graph.objects.iter().enumerate() {
        let name = class_name(class);
        let object = match form {
            Form::Fields(fields) => {
                let fields = fields.iter().filter(|it| !is_default(&it.2, it.3));
                filled.extend(fields.map(|(owner, field, ty, slot)| {
                    format!("set(o{at}, {}, {}, {})", class_name(owner), string(field), value(ty, *slot))
                }));
                format!("allocate({name})")
            }
            Form::Array(elements) => {
                let set = |(index, &slot)| format!("Array.set(o{at}, {index}, {})", value(&class[1..], slot));
                filled.extend(elements.iter().enumerate().map(set));
                format!("Array.newInstance(Class.forName({name}).getComponentType(), {})", elements.len())
            }
            Form::Text(units) => format!("new String({})", literal(units.iter().copied(), '"')),
            Form::Box(bits) => value(unboxed(class).unwrap_or("I"), *bits),
            Form::Constant(constant) => format!("field({name}, {}).get(null)", string(constant)),
            Form::Empty => format!("Class.forName({name}).getConstructor().newInstance()"),
            Form::Context => "Class.forName(\"androidx.test.core.app.ApplicationProvider\").getMethod(\"getApplicationContext\").invoke(null)".into(),
        };
        made.push(format!("Object o{at} = {object}"));
    }
    let types: Vec<_> = graph.parameters.iter().map(|it| type_literal(it)).collect();
    let arguments: Vec<_> = graph
        .parameters
        .iter()
        .zip(&graph.arguments)
        .map(|(ty, &slot)| value(ty, slot))
        .collect();
    made.append(&mut filled);
    made.push(format!("Class<?>[] types = {{{}}}", types.join(", ")));
    made.push(format!("Object[] arguments = {{{}}}", arguments.join(", ")));
    let receiver = graph
        .receiver
        .map_or("null".into(), |it| value(&graph.class, it));
    made.push(format!(
        "call({}, {}, types, {receiver}, arguments)",
        class_name(&graph.class),
        string(&graph.method)
    ));
    made
}

fn is_default(ty: &str, slot: Slot) -> bool {
    if Sort::of(ty).is_some() {
        slot == 0
    } else {
        slot < 0
    }
}

fn string(text: &str) -> String {
    literal(text.encode_utf16().map(i64::from), '"')
}

/// A string for `Class.forName`.
fn class_name(descriptor: &str) -> String {
    let class = descriptor
        .strip_prefix('L')
        .and_then(|it| it.strip_suffix(';'));
    string(&class.unwrap_or(descriptor).replace('/', "."))
}

fn type_literal(ty: &str) -> String {
    match Sort::of(ty) {
        Some(_) => format!("{}.class", crate::instrument::java_name(ty)),
        None => format!("Class.forName({})", class_name(ty)),
    }
}

fn value(ty: &str, slot: Slot) -> String {
    match (ty, Sort::of(ty)) {
        (_, None) if slot < 0 => "null".into(),
        (_, None) => format!("o{slot}"),
        ("F", Some(sort)) if !sort.real(slot).is_finite() => {
            format!("Float.intBitsToFloat({slot})")
        }
        ("D", Some(sort)) if !sort.real(slot).is_finite() => {
            format!("Double.longBitsToDouble({slot}L)")
        }
        ("F", _) => format!("{}f", primitive(ty, slot)),
        ("J", _) => format!("{slot}L"),
        ("B", _) => format!("(byte) {slot}"),
        ("S", _) => format!("(short) {slot}"),
        _ => primitive(ty, slot),
    }
}
