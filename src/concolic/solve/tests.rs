use super::*;
use crate::concolic::evaluate::evaluate;
use crate::concolic::path::{Constraint, Site};
use crate::concolic::term::{Curve, Operator};
use crate::concolic::variable::{Field, Name, Step};

#[derive(Default)]
struct Problem {
    symbols: Symbols,
    values: Assignment,
    branches: Vec<Branch>,
}

impl Problem {
    fn variable(&mut self, name: Name, domain: Domain, bits: i64) -> Variable {
        let variable = self.symbols.declare(name, || domain);
        self.values.insert(variable, bits);
        variable
    }

    fn number(&mut self, name: Name, domain: Domain, bits: i64) -> (Variable, Number) {
        let variable = self.variable(name, domain, bits);
        (variable, self.symbols.number(variable, bits))
    }

    fn took(&mut self, constraint: Constraint) {
        let (site, taken) = (Site::default(), constraint.1);
        self.branches.push(Branch {
            site,
            taken,
            constraint,
            cause: Cause::Explicit,
        });
    }

    fn less(&mut self, a: Number, b: Number) {
        let condition = self.symbols.terms.less(a, b);
        self.took((Condition::Holds(condition.term.unwrap()), condition.holds()));
    }

    fn negate(&mut self) -> (Answer<Solution>, Statistics) {
        let mut solver = Solver::start(&Options::default()).unwrap();
        let answer = solver.negate(&mut self.symbols, &self.branches, &self.values);
        (answer.unwrap(), solver.statistics.clone())
    }

    fn solved(&mut self) -> (Solution, Statistics) {
        match self.negate() {
            (Answer::Solved(solution), statistics) => (solution, statistics),
            _ => panic!("there is a solution"),
        }
    }
}

#[test]
fn only_what_shares_variables_with_the_negation_is_solved() {
    let mut problem = Problem::default();
    let [(_, a), (y, b), (z, c)] =
        [0, 1, 2].map(|it| problem.number(Name::Root(it), Domain::of("I"), it.into()));
    problem.less(c, Number::int(5000));
    problem.less(a, b);
    problem.less(a, b);
    problem.less(a, Number::int(5000));
    let (solution, statistics) = problem.solved();
    assert!(solution.values[&y] > 5000);
    assert_eq!(solution.values[&z], 2);
    assert_eq!(
        (
            statistics.duplicates,
            statistics.sliced,
            statistics.constraints
        ),
        (1, 1, 2)
    );
}

#[test]
fn aliases_share_their_fields() {
    for (least, is_possible) in [(3, true), (30, false)] {
        let mut problem = Problem::default();
        let [p, q] = [0, 1].map(|it| problem.variable(Name::Root(it), Domain::of("LCell;"), 1));
        let field = |owner| Name::Part(owner, Step::Field(Field(0)));
        let [(x, a), (y, b)] =
            [(p, 0), (q, 40)].map(|it| problem.number(field(it.0), Domain::of("I"), it.1));
        problem.less(a, Number::int(10));
        problem.less(Number::int(least), b);
        problem.took((Condition::Same(p, q), false));
        match problem.negate().0 {
            Answer::Solved(solution) if is_possible => {
                assert_eq!(solution.shape.leader(q), p);
                assert!(
                    solution.values[&x] == solution.values[&y]
                        && (4..10).contains(&solution.values[&x])
                );
            }
            answer => assert!(matches!(answer, Answer::Impossible) && !is_possible),
        }
    }
}

#[test]
fn pointers_need_no_solver() {
    let mut problem = Problem::default();
    let [p, q] = [0, 1].map(|it| problem.variable(Name::Root(it), Domain::of("LCell;"), 0));
    problem.took((Condition::IsNull(p), true));
    problem.took((Condition::Same(p, q), true));
    let (solution, statistics) = problem.solved();
    assert_eq!(
        (
            solution.values[&p],
            solution.values[&q],
            statistics.solver_calls
        ),
        (0, 1, 0)
    );
    problem.took((Condition::IsNull(q), true));
    assert!(matches!(problem.negate().0, Answer::Impossible));
}

#[test]
fn a_path_beyond_the_length_limit_is_not_called_impossible() {
    let mut problem = Problem::default();
    let (_, length) = problem.number(Name::Root(0), Domain::Length(8), 0);
    problem.less(length, Number::int(9));
    assert!(matches!(problem.negate().0, Answer::Unknown(Gap::Length)));
}

#[test]
fn a_place_within_metres_of_a_point_is_found_from_across_the_world() {
    let double = |value| Number::new(Sort::Double, Sort::Double.bits(value));
    for (north, east) in [(-33.8568, 151.2153), (78.2232, 15.6267), (0.0, -179.9)] {
        let mut problem = Problem::default();
        let [(latitude, a), (longitude, b)] =
            [(0, 90.0, 38.7), (1, 180.0, -9.1)].map(|(root, most, value)| {
                problem.number(
                    Name::Root(root),
                    Domain::Interval(Sort::Double, -most, most),
                    double(value).bits,
                )
            });
        let distance = Operator::Curve(Curve::Distance);
        let metres = problem
            .symbols
            .terms
            .apply(distance, &[a, b, double(north), double(east)]);
        let metres = problem.symbols.terms.convert(metres, Sort::Float);
        problem.less(metres, metres.like(5.0));
        let values = problem.solved().0.values;
        let operands = [
            values[&latitude],
            values[&longitude],
            double(north).bits,
            double(east).bits,
        ];
        assert!(Sort::Double.real(evaluate(distance, Sort::Double, operands)) < 5.0);
    }
}

#[test]
fn comparisons_are_decided_as_z3_decides_them() {
    let (mut random, mut solver) = (
        fastrand::Rng::with_seed(1),
        Solver::start(&Options::default()).unwrap(),
    );
    let mut verdicts = [0; 2];
    for _ in 0..150 {
        let mut problem = Problem::default();
        let mut numbers: Vec<_> = (0..random.u32(1..4))
            .map(|it| problem.number(Name::Root(it), Domain::of("I"), 0).1)
            .collect();
        let (variables, terms) = (numbers.len(), &mut problem.symbols.terms);
        numbers.extend([i32::MIN, -3, 0, 1, 9, i32::MAX].map(Number::int));
        numbers.extend((variables == 1).then(|| terms.multiply(numbers[0], numbers[0])));
        let literals = (0..random.usize(1..7)).map(|_| {
            let mut operands = [
                numbers[random.usize(..variables)],
                numbers[random.usize(..numbers.len())],
            ];
            random.shuffle(&mut operands);
            let operator = if random.u8(..4) == 0 {
                Operator::Equal
            } else {
                Operator::Less
            };
            (
                terms.apply(operator, &operands).term.unwrap(),
                random.bool(),
            )
        });
        let literals: Vec<_> = literals.collect();
        let (bounds, values, is_solved);
        match comparisons::solve(&problem.symbols, &literals, &problem.values) {
            Some(Answer::Solved(model)) => {
                values = Assignment::from_iter(model);
                (bounds, is_solved) = (Bounds::Exactly(&values), true);
            }
            Some(_) => (bounds, is_solved) = (Bounds::None, false),
            None => continue,
        }
        let reply = solver
            .z3
            .check(&Query::new(&problem.symbols, &literals, bounds).unwrap())
            .unwrap();
        assert_eq!(
            matches!(reply, Reply::Satisfied(_)),
            is_solved,
            "{literals:?}"
        );
        verdicts[usize::from(is_solved)] += 1;
    }
    assert!(verdicts.iter().all(|&it| it > 20), "{verdicts:?}");
}
