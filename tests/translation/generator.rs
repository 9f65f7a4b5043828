//! Writes a seeded Java program that mixes every type, operator and kind of control flow.
//!
//! It builds on `programs/generated/`, and prints a digest of its state after each method.

const TYPES: [&str; 8] = [
    "int", "long", "float", "double", "byte", "char", "short", "boolean",
];
const NUMBERS: [&str; 4] = ["int", "long", "float", "double"];

pub fn program(seed: u64, methods: usize) -> String {
    let mut generator = Generator {
        state: seed,
        names: 0,
        scope: Vec::new(),
    };
    let mut source = String::from("final class Generated extends State {\n");
    for number in 0..methods {
        // The first keeps so many values alive that it needs the JVM's wide instructions.
        let (locals, depth) = if number == 0 {
            (300, 0)
        } else {
            ([4, 8, 16][number % 3], 2)
        };
        source += &generator.method(number, locals, depth);
    }
    source += "public static void main(String[] arguments) {\n";
    source += "Generated self = new Generated();\nfor (int round = arguments.length; round < 6; round++) {\n";
    for number in 0..methods {
        source += &format!(
            "try {{ mix(self.m{number}(round - 2, digest, round * .7f, digest / 9e9, pick(round))); }}\n\
             catch (RuntimeException e) {{ mix(e); }}\nself.report({number});\n"
        );
    }
    source + "}\n}\n}\n"
}

struct Generator {
    state: u64,
    names: usize,
    /// The variables in scope, with their types.
    scope: Vec<(&'static str, String)>,
}

impl Generator {
    /// SplitMix64.
    fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn method(&mut self, number: usize, locals: usize, depth: usize) -> String {
        let parameters = NUMBERS.into_iter().chain(["Object"]);
        self.scope = parameters.map(|ty| (ty, format!("{ty}Argument"))).collect();
        let parameters: Vec<_> = self
            .scope
            .iter()
            .map(|(ty, name)| format!("{ty} {name}"))
            .collect();
        let returns = self.pick(&["int", "long", "float", "double", "Object"]);
        let mut text = format!("{returns} m{number}({}) {{\n", parameters.join(", "));
        for _ in 0..locals {
            text += &self.declaration(0);
        }
        text += &self.block(depth, 8);
        for (_, name) in &self.scope {
            text += &format!("mix({name});\n");
        }
        text + &format!("return {};\n}}\n", self.value(returns, 2))
    }

    fn any_type(&mut self) -> &'static str {
        match self.below(6) {
            0 => "Object",
            1 | 2 => self.pick(&TYPES),
            _ => self.pick(&NUMBERS),
        }
    }

    fn declaration(&mut self, depth: usize) -> String {
        let (ty, name) = (self.any_type(), self.name());
        let text = format!("{ty} {name} = {};\n", self.value(ty, depth));
        self.scope.push((ty, name));
        text
    }

    fn block(&mut self, depth: usize, length: usize) -> String {
        let outer = self.scope.len();
        let statements: String = (0..length).map(|_| self.statement(depth)).collect();
        self.scope.truncate(outer);
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self, depth: usize) -> String {
        let (ty, name) = (self.any_type(), self.name());
        let inner = |this: &mut Self| this.block(depth - 1, 3);
        match self.below(if depth == 0 { 6 } else { 13 }) {
            0 => self.declaration(2),
            1 | 2 => format!("{} = {};\n", self.place(ty), self.value(ty, 3)),
            3 => {
                let (ty, operator) = self.operator();
                format!("{} {operator}= {};\n", self.place(ty), self.value(ty, 1))
            }
            4 => format!("mix({});\n", self.value(ty, 3)),
            5 => {
                let (length, constant) = (self.pick(&[1, 3, 7, 20]), self.below(2) == 0);
                let element = |_| {
                    if constant {
                        self.literal(ty)
                    } else {
                        self.value(ty, 0)
                    }
                };
                let elements: Vec<_> = (0..length).map(element).collect();
                format!("{ty}Array = new {ty}[] {{{}}};\n", elements.join(", "))
            }
            6 | 7 => format!(
                "if ({}) {} else {}",
                self.condition(2),
                inner(self),
                inner(self)
            ),
            8 => format!("for (int {name} = 0; {name} < 3; {name}++) {}", inner(self)),
            9 => {
                let (step, first) = (self.pick(&[1, 1000]), self.below(5) as i32 - 3);
                let mut text = format!("switch ({} % 4 * {step}) {{\n", self.value("int", 1));
                for case in first..first + 5 {
                    let end = self.pick(&["break;", "break;", ""]);
                    text += &format!("case {}: {}{end}\n", case * step, self.block(0, 1));
                }
                text + "}\n"
            }
            10 => format!("synchronized (LOCKS[{depth}]) {}", inner(self)),
            _ => {
                let caught = self.pick(&[
                    "ArithmeticException",
                    "RuntimeException",
                    "RuntimeException",
                ]);
                let (body, handler) = (inner(self), self.block(0, 1));
                let last = if self.below(3) == 0 {
                    format!("finally {}", self.block(0, 1))
                } else {
                    String::new()
                };
                let fails = self.condition(1);
                format!(
                    "try {{ {body} if ({fails}) throw new ArithmeticException(); }}\n\
                     catch ({caught} {name}) {{ mix({name}); {handler} }} {last}"
                )
            }
        }
    }

    fn operator(&mut self) -> (&'static str, &'static str) {
        let operators = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>"];
        let ty = self.pick(&["int", "int", "int", "long", "long", "float", "double"]);
        (
            ty,
            self.pick(&operators[..if matches!(ty, "int" | "long") { 11 } else { 5 }]),
        )
    }

    /// Something that can be assigned.
    fn place(&mut self, ty: &str) -> String {
        let variables: Vec<_> = self.scope.iter().filter(|it| it.0 == ty).cloned().collect();
        match self.below(8) {
            0 => format!("{ty}Static"),
            1 => format!(
                "{ty}Array[index({}, {ty}Array.length)]",
                self.value("int", 0)
            ),
            3.. if !variables.is_empty() => self.pick(&variables).1,
            _ => format!("{ty}Field"),
        }
    }

    fn literal(&mut self, ty: &str) -> String {
        // Every magnitude, and runs of low zeros, so as to reach each form of constant.
        let (shift, zeros) = (
            self.pick(&[0, 32, 40, 48, 56, 60, 63]),
            self.pick(&[0, 0, 0, 16, 48]),
        );
        let number = (self.bits() as i64 >> shift) << zeros;
        match ty {
            "Object" => self
                .pick(&["null", "null", "\"text\"", "\"\\0\\ud800é\"", "int[].class"])
                .into(),
            "boolean" => (number & 1 == 0).to_string(),
            "float" | "double" if self.below(8) == 0 => {
                format!(
                    "(({ty}) {})",
                    self.pick(&["Double.NaN", "-0.0", "1e300", "0"])
                )
            }
            "float" | "double" => format!("(({ty}) {number}L / 8)"),
            _ => format!("(({ty}) {number}L)"),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        let (ty, relation) = (
            self.pick(&["int", "int", "int", "long", "float", "double"]),
            self.pick(&["==", "!=", "<", ">=", ">", "<="]),
        );
        let equality = self.pick(&["==", "!="]);
        match self.below(9) {
            0 => format!(
                "((Object) {} {equality} {})",
                self.value("Object", depth),
                self.value("Object", 0)
            ),
            1 => format!(
                "({} instanceof {})",
                self.place("Object"),
                self.pick(&["String", "Shape", "int[]"])
            ),
            2 => self.place("boolean"),
            3 => format!("(0 {relation} {})", self.value(ty, depth)),
            4 => format!("({} {relation} 0)", self.value(ty, depth)),
            _ => format!(
                "({} {relation} {})",
                self.value(ty, depth),
                self.value(ty, 0)
            ),
        }
    }

    fn value(&mut self, ty: &str, depth: usize) -> String {
        if depth == 0 {
            return if self.below(3) == 0 {
                self.literal(ty)
            } else {
                self.place(ty)
            };
        }
        let depth = depth - 1;
        match (ty, self.below(12)) {
            ("boolean", _) => self.condition(depth),
            (_, 0) => format!(
                "({} ? {} : {})",
                self.condition(0),
                self.value(ty, depth),
                self.literal(ty)
            ),
            ("Object", 1..=5) => format!("pick({})", self.value("int", depth)),
            ("Object", 6) => format!("((Object) (CharSequence) (Object) {})", self.value(ty, 0)),
            ("Object", _) => self.value(ty, 0),
            (_, 1) => {
                let arguments = NUMBERS.map(|ty| self.value(ty, 0));
                let call = match self.below(6) {
                    0 => format!("shape({}).small({})", arguments[0], arguments[0]),
                    1 => format!("shape({}).large({})", arguments[0], arguments.join(", ")),
                    2 => format!("super.small({})", arguments[0]),
                    3 => format!("super.large({})", arguments.join(", ")),
                    4 => format!("new Wrapper({}).total", arguments.join(", ")),
                    _ => format!("Math.max({}, {})", arguments[1], arguments[0]),
                };
                format!("(({ty}) {call})")
            }
            (_, 2) => {
                let (operand, operator) = self.pick(&[
                    ("int", "~"),
                    ("long", "~"),
                    ("int", "-"),
                    ("long", "-"),
                    ("float", "-"),
                    ("double", "-"),
                ]);
                format!("(({ty}) {operator}{})", self.place(operand))
            }
            (_, 3) => {
                let (operator, constant) =
                    (self.operator().1, self.pick(&[3, -7, 100, 1000, -30000]));
                match self.below(5) {
                    0 => format!("(({ty}) ({constant} - {}))", self.value("int", depth)),
                    _ => format!(
                        "(({ty}) ({} {operator} {constant}))",
                        self.value("int", depth)
                    ),
                }
            }
            _ => {
                let (operands, operator) = self.operator();
                let (left, right) = (self.value(operands, depth), self.value(operands, depth));
                // Most divisors are kept from zero, so that most code runs.
                let divides = matches!(operator, "/" | "%") && self.below(20) > 0;
                let right = if divides {
                    format!("nonZero({right})")
                } else {
                    right
                };
                format!("(({ty}) ({left} {operator} {right}))")
            }
        }
    }
}
