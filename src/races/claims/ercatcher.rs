//! ER Catcher's `races.csv`, which names both methods and the field as Soot does.

use super::{Claim, Parsed, Side, member, qualified};

const COLUMNS: [&str; 3] = ["WriteMethod", "ReadMethod", "Field"];

pub(super) fn is_one(text: &str) -> bool {
    let header = text
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
        .to_lowercase();
    header.contains("race description") || header.contains("writemethod")
}

pub(super) fn parse(text: &str) -> Parsed {
    let line = |position: Option<&csv::Position>| position.map_or(1, |it| it.line() as usize);
    // A spreadsheet may have saved it with another separator, which no column's name holds.
    let separator = text.trim_start().bytes().find(|it| b",;\t".contains(it));
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator.unwrap_or(b','))
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let (mut columns, mut claims) = (Vec::new(), Vec::new());
    for row in reader.records() {
        let row = row.map_err(|error| (line(error.position()), error.to_string()))?;
        let line = line(row.position());
        if row.iter().all(str::is_empty) {
            continue;
        }
        if columns.is_empty() {
            for name in COLUMNS {
                let column = row.iter().position(|it| it.eq_ignore_ascii_case(name));
                columns.push(
                    column
                        .ok_or_else(|| (line, format!("ER Catcher's column {name} is missing")))?,
                );
            }
            continue;
        }
        let cell = |index: usize| {
            let cell = row
                .get(columns[index])
                .filter(|it| member(it).contains('.'));
            cell.ok_or_else(|| {
                (
                    line,
                    format!(
                        "the row has no {} of the form `<pkg.Class: type name>`",
                        COLUMNS[index]
                    ),
                )
            })
        };
        // In a race between two writes, one of them stands in the column for reads.
        let store = format!("{} = ", cell(2)?);
        let mut statements = row.iter().flat_map(str::lines);
        let both_write = statements.any(|it| it.starts_with("Read Stmt") && it.contains(&store));
        let sides = [
            Side::in_method(cell(0)?, Some(true)),
            Side::in_method(cell(1)?, Some(both_write)),
        ];
        let (class, field) = qualified(&member(cell(2)?));
        claims.push((
            line,
            Claim {
                class,
                field,
                sides,
                ..Claim::default()
            },
        ));
    }
    Ok(claims)
}
