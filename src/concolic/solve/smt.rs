//! Writes constraints as SMT-LIB, with Java's meaning where SMT-LIB has another or none.
//!
//! Every variable is a bit vector, a real too, so that a model needs one parser and keeps the
//! sign of a zero.

use super::Literal;
use crate::concolic::evaluate::canonical_nan;
use crate::concolic::term::{Node, Number, Operator, Sort, Term, Terms};
use crate::concolic::variable::{Assignment, Domain, Symbols, Variable};

/// How far variables are confined, beyond their types.
#[derive(Clone, Copy)]
pub enum Bounds<'a> {
    None,
    /// Lengths keep to their limit.
    Stated,
    /// Characters are also printable ASCII, and integers are small.
    Readable,
    Exactly(&'a Assignment),
}

pub struct Query {
    /// Declarations, assertions and the command that checks them.
    pub script: String,
    pub variables: Vec<(Variable, Sort)>,
}

impl Query {
    /// `None` if a term uses a function that z3 lacks.
    pub fn new(symbols: &Symbols, literals: &[Literal], bounds: Bounds) -> Option<Self> {
        let terms = &symbols.terms;
        let (mut script, mut bindings, mut variables) = (String::new(), Vec::new(), Vec::new());
        let (mut has_reals, mut has_products) = (false, false);
        for term in terms.closure(literals.iter().map(|it| it.0)) {
            let sort = terms.sort(term);
            has_reals |= sort.is_real();
            let definition = match terms.node(term) {
                Node::Constant(bits) => constant(sort, *bits),
                Node::Variable(variable) => {
                    let name = match bounds {
                        Bounds::Exactly(values) => vector(sort, symbols.value(*variable, values)),
                        _ => {
                            variables.push((*variable, sort));
                            script += &declaration(*variable, symbols.domain(*variable), bounds);
                            variable.to_string()
                        }
                    };
                    from_bits(sort, &name)
                }
                Node::Apply(operator, operands) => {
                    has_products |= matches!(
                        operator,
                        Operator::Multiply | Operator::Divide | Operator::Remainder
                    );
                    application(terms, *operator, operands)?
                }
            };
            bindings.push(format!("(let ((t{} {definition}))", term.0));
        }
        let wanted = literals.iter().map(|&(Term(term), truth)| match truth {
            true => format!(" t{term}"),
            false => format!(" (not t{term})"),
        });
        let (wanted, ends) = (wanted.collect::<String>(), ")".repeat(bindings.len()));
        script += &format!("(assert {} (and true{wanted}){ends})\n", bindings.concat());
        // The incremental solver answers small queries soonest, but simplifies too little for these.
        script += match (has_reals, has_products) {
            (true, _) => "(check-sat-using qffp)\n",
            (_, true) => "(check-sat-using qfbv)\n",
            _ => "(check-sat)\n",
        };
        Some(Self { script, variables })
    }
}

/// Whether two numbers are the same value: unlike `==`, it tells zeros apart and equates NaNs.
pub fn identical(terms: &mut Terms, a: Number, b: Number) -> Number {
    let [a, b] = [a, b].map(|it| match it.sort {
        Sort::Float => terms.apply(Operator::Reinterpret(Sort::Int), &[it]),
        Sort::Double => terms.apply(Operator::Reinterpret(Sort::Long), &[it]),
        _ => it,
    });
    terms.equal(a, b)
}

fn declaration(variable: Variable, domain: &Domain, bounds: Bounds) -> String {
    let sort = domain.sort();
    let range = |low, high| {
        let (low, high) = (vector(sort, low), vector(sort, high));
        format!("(and (bvsle {low} {variable}) (bvsle {variable} {high}))")
    };
    let limit = match (domain, bounds) {
        (Domain::Any(Sort::Int | Sort::Long), Bounds::Readable) => range(-1024, 1023),
        (Domain::Any(_) | Domain::Pointer(_), _) => "true".into(),
        (Domain::Range(_, low, high), _) => range(*low, *high),
        (Domain::Character, Bounds::Readable) => range(0x20, 0x7e),
        (Domain::Character, _) => range(0, 0xffff),
        (Domain::Length(_), Bounds::None) => range(0, i32::MAX.into()),
        (Domain::Length(most), _) => range(0, (*most).into()),
        (Domain::Interval(_, low, high), _) => {
            let real = from_bits(sort, &variable.to_string());
            let [low, high] = [low, high].map(|&it| constant(sort, sort.bits(it)));
            format!("(and (fp.leq {low} {real}) (fp.leq {real} {high}))")
        }
        (Domain::OneOf(values), _) => {
            let cases = values
                .iter()
                .map(|&it| format!(" (= {variable} {})", vector(sort, it)));
            format!("(or false{})", cases.collect::<String>())
        }
    };
    format!(
        "(declare-const {variable} (_ BitVec {}))(assert {limit})\n",
        sort.width()
    )
}

fn vector(sort: Sort, bits: i64) -> String {
    match sort.width() {
        64 => format!("#x{bits:016x}"),
        _ => format!("#x{:08x}", bits as u32),
    }
}

fn constant(sort: Sort, bits: i64) -> String {
    match sort {
        Sort::Bool => (bits != 0).to_string(),
        _ => from_bits(sort, &vector(sort, bits)),
    }
}

fn to_real(sort: Sort) -> &'static str {
    if sort == Sort::Float {
        "(_ to_fp 8 24)"
    } else {
        "(_ to_fp 11 53)"
    }
}

fn from_bits(sort: Sort, bits: &str) -> String {
    if sort.is_real() {
        format!("({} {bits})", to_real(sort))
    } else {
        bits.to_owned()
    }
}

fn application(terms: &Terms, operator: Operator, operands: &[Term]) -> Option<String> {
    use Operator::*;
    let sort = terms.sort(operands[0]);
    let names: Vec<_> = operands.iter().map(|it| format!("t{}", it.0)).collect();
    let (a, b) = (&names[0], &names[names.len() - 1]);
    let shift = |function: &str| match sort {
        Sort::Long => format!("({function} {a} ((_ zero_extend 32) (bvand {b} #x0000003f)))"),
        _ => format!("({function} {a} (bvand {b} #x0000001f))"),
    };
    let either = |real, integer| if sort.is_real() { real } else { integer };
    let function = match operator {
        Add => either("fp.add RNE", "bvadd"),
        Subtract => either("fp.sub RNE", "bvsub"),
        Multiply => either("fp.mul RNE", "bvmul"),
        Divide => either("fp.div RNE", "bvsdiv"),
        Negate => either("fp.neg", "bvneg"),
        Equal => either("fp.eq", "="),
        Less => either("fp.lt", "bvslt"),
        Remainder if sort.is_real() => return Some(truncated_remainder(a, b)),
        Remainder => "bvsrem",
        And if sort == Sort::Bool => "and",
        Or if sort == Sort::Bool => "or",
        And => "bvand",
        Or => "bvor",
        Xor => "bvxor",
        Not => "not",
        Choose => "ite",
        AtMost => "fp.leq",
        Absolute => "fp.abs",
        SquareRoot => "fp.sqrt RNE",
        Floor => "fp.roundToIntegral RTN",
        Ceiling => "fp.roundToIntegral RTP",
        Nearest => "fp.roundToIntegral RNE",
        ShiftLeft => return Some(shift("bvshl")),
        ShiftRight => return Some(shift("bvashr")),
        ShiftUnsigned => return Some(shift("bvlshr")),
        Convert(to) => return Some(conversion(sort, to, a)),
        Reinterpret(to) if to.is_real() => to_real(to),
        Reinterpret(to) => {
            let nan = vector(to, canonical_nan(sort));
            return Some(format!("(ite (fp.isNaN {a}) {nan} (fp.to_ieee_bv {a}))"));
        }
        Curve(_) => return None,
    };
    Some(format!("({function} {})", names.join(" ")))
}

/// SMT-LIB rounds the quotient to nearest, and Java toward zero.
fn truncated_remainder(a: &str, b: &str) -> String {
    let size = format!(
        "(fp.abs (ite (and (fp.isNegative r) (not (fp.isZero r))) (fp.add RNE r (fp.abs {b})) r))"
    );
    format!(
        "(let ((r (fp.rem (fp.abs {a}) (fp.abs {b})))) (let ((s {size})) (ite (fp.isNegative {a}) (fp.neg s) s)))"
    )
}

fn conversion(from: Sort, to: Sort, a: &str) -> String {
    match to {
        _ if to.is_real() => format!("({} RNE {a})", to_real(to)),
        // Java saturates and makes NaN zero, where SMT-LIB leaves the result open.
        _ if from.is_real() => {
            let (width, most) = (to.width(), to.bits(f64::INFINITY));
            let limit = constant(from, from.bits(2f64.powi(width as i32 - 1)));
            let [zero, least, most] = [0, !most, most].map(|it| vector(to, it));
            format!(
                "(ite (fp.isNaN {a}) {zero} (ite (fp.geq {a} {limit}) {most} \
                 (ite (fp.leq {a} (fp.neg {limit})) {least} ((_ fp.to_sbv {width}) RTZ {a}))))"
            )
        }
        Sort::Long => format!("((_ sign_extend 32) {a})"),
        _ => format!("((_ extract 31 0) {a})"),
    }
}
