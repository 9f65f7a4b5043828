//! Parses a spec into rules.
//!
//! People paste signatures from Javadoc and from source, so everything Java allows around one is
//! accepted and dropped: modifiers, annotations, generics, parameter names and `throws`.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::lexer::{Token, tokens};
use super::rule::PRIMITIVES;
use super::{Error, Hook, Kind, Operand, Parameter, Position, Rule, Source, Type, closest};

const KEYWORDS: [&str; 10] = [
    "downcall", "upcall", "around", "hook", "ordered", "created", "live", "instead", "outward",
    "volatile",
];
const MARKERS: [&str; 2] = ["xpointer", "out"];
const MODIFIERS: &str =
    "public protected private abstract final native synchronized default static";
/// As in Java, these need no import, and an app's class of the same name does not shadow them.
const JAVA_LANG: &str = "Object String CharSequence Class ClassLoader Enum Iterable Runnable \
    Thread ThreadGroup ThreadLocal Throwable Exception System Runtime Math StrictMath Number \
    Boolean Byte Character Short Integer Long Float Double Void StringBuilder StringBuffer";
const EXAMPLE: &str = "write it as in Java: `[downcall] long com.example.Clock.now(int zone);`";

type Result<T> = std::result::Result<T, Error>;

pub(super) fn parse(source: &Source) -> Result<Vec<Rule>> {
    let stem = Path::new(&source.name).file_stem().unwrap_or_default();
    let mut parser = Parser {
        tokens: tokens(source)?,
        next: 0,
        imports: FxHashMap::default(),
        channel: stem.to_string_lossy().into_owned(),
        header: None,
    };
    let mut rules = Vec::new();
    while !parser.peek(0).is_empty() {
        match parser.peek(0) {
            ";" => parser.next += 1,
            "import" => parser.import()?,
            "[" if !parser.at_keyword() => parser.header()?,
            _ => rules.push(parser.rule()?),
        }
    }
    Ok(rules)
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    /// Simple names, with the binary names they stand for.
    imports: FxHashMap<&'a str, String>,
    channel: String,
    /// Where the channel was opened, until a rule follows.
    header: Option<Position>,
}

impl<'a> Parser<'a> {
    fn token(&self, ahead: usize) -> &Token<'a> {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    fn peek(&self, ahead: usize) -> &'a str {
        self.token(ahead).text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0).eq_ignore_ascii_case(text);
        self.next += usize::from(found);
        found
    }

    fn expected(&self, what: &str, help: &str) -> Error {
        let token = self.token(0);
        let cause = format!("expected {what}, found {}", token.quoted());
        token.at.error(cause, help)
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{text}`"), EXAMPLE)),
        }
    }

    fn at_line_start(&self) -> bool {
        self.peek(0).is_empty() || self.tokens[self.next - 1].at.line < self.token(0).at.line
    }

    fn end_statement(&mut self) -> Result<()> {
        match self.at_line_start() {
            true => Ok(()),
            false => self.expect(";"),
        }
    }

    fn at_keyword(&self) -> bool {
        self.peek(0) == "[" && KEYWORDS.contains(&&*self.peek(1).to_lowercase())
    }

    /// Words joined by dots. The last may be `*`.
    fn path(&mut self, what: &str) -> Result<Vec<&'a str>> {
        let mut path = Vec::new();
        loop {
            if !self.token(0).is_word() && self.peek(0) != "*" {
                return Err(self.expected(what, EXAMPLE));
            }
            path.push(self.peek(0));
            self.next += 1;
            if path.ends_with(&["*"]) || !self.eat(".") {
                return Ok(path);
            }
        }
    }

    fn import(&mut self) -> Result<()> {
        self.next += 1;
        let path = self.path("a class")?;
        // A simple name already matches a class of any package, so `a.b.*` adds nothing.
        if let Some(&name) = path.last().filter(|name| **name != "*") {
            let nested = name.rsplit('$').next().unwrap_or(name);
            self.imports.insert(name, binary_name(&path));
            self.imports.insert(nested, binary_name(&path));
        }
        self.end_statement()
    }

    fn header(&mut self) -> Result<()> {
        self.next += 1;
        let first = self.token(0).clone();
        let mut name = String::new();
        while name.is_empty() || self.token(0).is_word() && !self.at_line_start() {
            let space = if name.is_empty() { "" } else { " " };
            name = format!("{name}{space}{}", self.path("a name")?.join("."));
        }
        if !self.eat("]") {
            return Err(self.expected("`]`", "a channel opens with a line like `[Location]`"));
        }
        let is_slip = first.text.starts_with(char::is_lowercase)
            && closest(first.text, &KEYWORDS[..2]).is_some();
        if is_slip || !(self.at_line_start() || self.peek(0) == "[") {
            return Err(unknown("keyword", first.text, &first.at, &KEYWORDS));
        }
        (self.channel, self.header) = (name, Some(first.at));
        Ok(())
    }

    fn rule(&mut self) -> Result<Rule> {
        let (kind, is_outward) = self.keywords()?;
        let modifiers = self.modifiers()?;
        let is_creation = matches!(kind, Kind::Created(_) | Kind::Instead(_));
        let is_field = kind == Kind::Volatile;
        // A field's type may be left out.
        let has_type = !is_creation && (!is_field || self.has_two_names());
        let returns = if has_type { self.ty()? } else { Type::Any };
        if self.peek(0) == "(" && !is_creation {
            let help = "put the result's type before the name, or `*` for any";
            return Err(self.expected("a result type and then a method's name", help));
        }
        let at = self.token(0).at.clone();
        let mut path = self.path("a name")?;
        let name = if is_creation {
            Some("<init>")
        } else {
            path.pop()
        };
        let parameters = match is_field || is_creation && self.peek(0) != "(" {
            true => None,
            false => self.parameters()?,
        };
        if self.eat("throws") {
            self.ty()?;
            while self.eat(",") {
                self.ty()?;
            }
        }
        self.end_statement()?;
        let rule = Rule {
            channel: self.channel.clone(),
            kind,
            is_static: modifiers.contains(&"static"),
            is_outward,
            is_protected: modifiers.contains(&"protected"),
            returns,
            owner: self.class(&path),
            name: name.filter(|name| *name != "*").map(str::to_owned),
            parameters,
            at,
        };
        check(&rule)?;
        Ok(rule)
    }

    /// Whether a dotted name is followed by more than the end of its statement.
    fn has_two_names(&self) -> bool {
        let mut last = 0;
        while self.peek(last + 1) == "." {
            last += 2;
        }
        let (end, next) = (self.token(last), self.token(last + 1));
        end.at.line == next.at.line && (next.is_word() || ["<", "["].contains(&next.text))
    }

    fn keywords(&mut self) -> Result<(Kind, bool)> {
        let header = self.header.take();
        let start = self.token(0).at.clone();
        let (mut kinds, mut live, mut outward) = (Vec::new(), false, false);
        while self.eat("[") {
            loop {
                let token = self.token(0).clone();
                self.next += 1;
                match &*token.text.to_lowercase() {
                    "live" => live = true,
                    "volatile" => kinds.push(Kind::Volatile),
                    "outward" => outward = true,
                    "instead" => kinds.push(Kind::Instead(self.hook()?)),
                    "downcall" => kinds.push(Kind::Downcall { live: false }),
                    "upcall" => kinds.push(Kind::Upcall),
                    "around" => kinds.push(Kind::Around(self.hook()?)),
                    "hook" => kinds.push(Kind::Hook(self.hook()?)),
                    "created" => kinds.push(Kind::Created(self.hook()?)),
                    "ordered" => kinds.push(self.ordered()?),
                    _ => return Err(unknown("keyword", token.text, &token.at, &KEYWORDS)),
                }
                self.eat(",");
                if !self.token(0).is_word() || self.at_line_start() {
                    break;
                }
            }
            self.expect("]")?;
        }
        match (kinds.pop(), live) {
            (Some(_), _) if !kinds.is_empty() => Err(start.error(
                "this signature has two keywords",
                "repeat the signature for each",
            )),
            (Some(Kind::Downcall { .. }), live) => Ok((Kind::Downcall { live }, outward)),
            (_, true) => Err(start.error(
                "only a downcall can be live",
                "write `[downcall] [live]`, or drop `[live]`",
            )),
            (Some(kind), _) => Ok((kind, outward)),
            (None, _) => Err(match header {
                Some(at) if closest(&self.channel, KEYWORDS).is_some() => {
                    unknown("keyword", &self.channel, &at, &KEYWORDS)
                }
                _ => self.expected(
                    "a keyword",
                    "start with `[downcall]` if the app calls the method, or `[upcall]` if it is a callback",
                ),
            }),
        }
    }

    fn ordered(&mut self) -> Result<Kind> {
        let on = match self.eat("first") {
            true => Operand::First,
            false => Operand::Receiver,
        };
        let guard = self.eat("if").then(|| self.hook()).transpose()?;
        Ok(Kind::Ordered { on, guard })
    }

    fn hook(&mut self) -> Result<Hook> {
        let mut path = self.path("a class of the runtime")?;
        let is_method = |name: &&str| !name.starts_with(char::is_uppercase);
        let has_class = path.len() > 1;
        let method = path.pop_if(|name| has_class && is_method(name));
        Ok(Hook {
            class: binary_name(path.strip_prefix(&["reprise", "runtime"]).unwrap_or(&path)),
            method: method.map(str::to_owned),
        })
    }

    /// Reads modifiers, and skips the annotations and type parameters among them.
    fn modifiers(&mut self) -> Result<Vec<&'a str>> {
        let mut modifiers = Vec::new();
        loop {
            if MODIFIERS.split(' ').any(|word| word == self.peek(0)) {
                modifiers.push(self.peek(0));
                self.next += 1;
            } else if self.eat("@") {
                self.path("an annotation")?;
                self.skip_nested("(", ")")?;
            } else if self.peek(0) == "<" {
                self.skip_nested("<", ">")?;
            } else {
                return Ok(modifiers);
            }
        }
    }

    fn skip_nested(&mut self, open: &str, close: &str) -> Result<()> {
        let mut depth = usize::from(self.eat(open));
        while depth > 0 {
            match self.peek(0) {
                "" | ";" => self.expect(close)?,
                text if text == open => depth += 1,
                text if text == close => depth -= 1,
                _ => {}
            }
            self.next += 1;
        }
        Ok(())
    }

    fn parameters(&mut self) -> Result<Option<Vec<Parameter>>> {
        self.expect("(")?;
        if self.eat("...") || self.eat("…") {
            return self.expect(")").map(|()| None);
        }
        let mut parameters = Vec::new();
        while !self.eat(")") {
            if !parameters.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`", EXAMPLE));
            }
            self.modifiers()?;
            let is_output = self.eat("[");
            if is_output {
                if !MARKERS.iter().any(|marker| self.eat(marker)) {
                    return Err(unknown("marker", self.peek(0), &self.token(0).at, &MARKERS));
                }
                self.expect("]")?;
                self.modifiers()?;
            }
            let ty = self.ty()?;
            self.next += usize::from(self.token(0).is_word());
            let ty = self.dimensions(ty);
            parameters.push(Parameter { ty, is_output });
        }
        Ok(Some(parameters))
    }

    fn ty(&mut self) -> Result<Type> {
        let path = self.path("a type")?;
        self.skip_nested("<", ">")?;
        let ty = match PRIMITIVES.iter().find(|(name, _)| path == [*name]) {
            Some((_, descriptor)) => Type::Exact((*descriptor).into()),
            // A lone capital is a type variable, which Java erases.
            None if matches!(path[..], [name] if name.len() == 1 && is_class(name)) => {
                self.class(&["Object"])
            }
            None => self.class(&path),
        };
        Ok(self.dimensions(ty))
    }

    fn dimensions(&mut self, mut ty: Type) -> Type {
        while self.eat("...") || (self.peek(1) == "]" && self.eat("[") && self.eat("]")) {
            ty = ty.array();
        }
        ty
    }

    fn class(&self, path: &[&str]) -> Type {
        let ([first, nested @ ..], false) = (path, path == ["*"]) else {
            return Type::Any;
        };
        let (first, nested) = match first.split_once('$') {
            Some((outer, inner)) if !self.imports.contains_key(first) && !outer.is_empty() => {
                (outer, [&[inner], nested].concat())
            }
            _ => (*first, nested.to_vec()),
        };
        let nested: String = nested.iter().map(|name| format!("${name}")).collect();
        if let Some(outer) = self.imports.get(first) {
            Type::Exact(format!("L{outer}{nested};"))
        } else if JAVA_LANG.split(' ').any(|name| name == first) {
            Type::Exact(format!("Ljava/lang/{first}{nested};"))
        } else if path.len() > 1 && !is_class(first) {
            Type::Exact(format!("L{};", binary_name(path)))
        } else {
            Type::Simple {
                name: format!("{first}{nested}"),
                dimensions: 0,
            }
        }
    }
}

fn is_class(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Joins packages with `/`, and whatever follows a class with `$`.
fn binary_name(path: &[&str]) -> String {
    let classes = path.iter().position(|name| is_class(name));
    let (packages, classes) = path.split_at(classes.unwrap_or(path.len().saturating_sub(1)));
    let packages: String = packages.iter().map(|name| format!("{name}/")).collect();
    packages + &classes.join("$")
}

fn unknown(what: &str, word: &str, at: &Position, known: &[&str]) -> Error {
    let help = match closest(word, known) {
        Some(near) => format!("did you mean `[{near}]`?"),
        None => format!("use one of [{}]", known.join("], [")),
    };
    at.error(format!("`[{word}]` is not a {what}"), help)
}

/// Refuses the combinations for which no interceptor exists.
fn check(rule: &Rule) -> Result<()> {
    let refuse = |cause: &str, help: &str| Err(rule.at.error(cause, help));
    let is_vague =
        rule.name.is_none() || !matches!(rule.kind, Kind::Downcall { .. } | Kind::Upcall);
    if rule.owner == Type::Any && is_vague {
        return refuse("this line must name a class", "write `Class.method`");
    }
    let is_primitive = |it: &Parameter| matches!(&it.ty, Type::Exact(ty) if ty.len() == 1);
    let is_void = |it: &Parameter| matches!(&it.ty, Type::Exact(ty) if ty.ends_with('V'));
    let mut parameters = rule.parameters.iter().flatten();
    if parameters.clone().any(is_void) {
        return refuse("a parameter cannot be void", "write `()` for no parameters");
    }
    if parameters.any(|it| it.is_output && is_primitive(it)) {
        let help = "mark only arrays, buffers and other objects";
        return refuse("a call cannot fill in a primitive parameter", help);
    }
    if rule.is_outward && rule.kind != (Kind::Downcall { live: false }) {
        let help = "write `[downcall] [outward]`, without `[live]`";
        return refuse(
            "only a downcall that a replay does not make can be outward",
            help,
        );
    }
    match (&rule.kind, rule.is_static) {
        (Kind::Volatile, _) if rule.name.is_none() => refuse(
            "`[volatile]` is for one field",
            "write `[volatile] Class.field`",
        ),
        (Kind::Instead(_), _) if rule.parameters.is_some() => refuse(
            "`[instead]` is for a whole class, not one constructor",
            "drop the parameters",
        ),
        (Kind::Ordered { on, .. }, true) if *on == Operand::Receiver => refuse(
            "a static method has no receiver to order on",
            "write `[ordered first]`",
        ),
        (Kind::Upcall, true) => refuse(
            "an upcall is delivered to an object, so it cannot be static",
            "name the instance method that it calls",
        ),
        _ => Ok(()),
    }
}
