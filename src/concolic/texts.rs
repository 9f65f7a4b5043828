//! A string as an input: one variable for its length, and one for each character that it may have.

use super::follow::State;
use super::models::Text;
use super::variable::{Domain, Name, Step, Variable};

/// The text of the input `owner`, which is `units` in this run and may grow to `longest`.
pub fn bind(state: &mut State, owner: Variable, units: &[i64], longest: u32) -> Text {
    let room = longest.max(units.len() as u32);
    let length = state
        .symbols
        .declare(Name::Part(owner, Step::Length), || Domain::Length(room));
    let characters = (0..room).map(|index| {
        let variable = state
            .symbols
            .declare(Name::Part(owner, Step::Element(index)), || {
                Domain::Character
            });
        match units.get(index as usize) {
            Some(&unit) => state.input(variable, unit),
            None => state.symbols.number(variable, Domain::Character.first()),
        }
    });
    let characters = characters.collect();
    Text {
        length: state.input(length, units.len() as i64),
        characters,
        least: 0,
    }
}

/// Text as a Java literal between `quote`s.
pub fn literal(units: impl IntoIterator<Item = i64>, quote: char) -> String {
    let escaped = units
        .into_iter()
        .map(|unit| match char::from_u32(unit as u32) {
            Some(special) if special == quote || special == '\\' => format!("\\{special}"),
            Some(plain @ ' '..='~') => plain.to_string(),
            // The compiler would read a Unicode escape for a line end as the line end itself.
            Some('\n') => "\\n".into(),
            Some('\r') => "\\r".into(),
            _ => format!("\\u{unit:04x}"),
        });
    format!("{quote}{}{quote}", escaped.collect::<String>())
}
