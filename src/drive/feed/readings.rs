//! Reads a sensor's readings from CSV, as sensor loggers export them.

use std::time::Duration;

use super::seconds;

const MOST_VALUES: usize = 16;

/// Each row is a time in milliseconds and then the values. The first may be a heading.
pub(super) fn from_csv(text: &str) -> Result<Vec<(Duration, Vec<f32>)>, String> {
    let mut rows: Vec<(f64, Vec<f32>)> = Vec::new();
    let first = text.trim_start().lines().next().unwrap_or_default();
    let separator = [b'\t', b';']
        .into_iter()
        .find(|it| first.as_bytes().contains(it));
    let table = csv::ReaderBuilder::new()
        .delimiter(separator.unwrap_or(b','))
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let mut may_be_heading = true;
    for row in table.into_records() {
        let row = row.map_err(|error| error.to_string())?;
        let number = row.position().map_or(0, csv::Position::line);
        let filled = row.len() - row.iter().rev().take_while(|it| it.is_empty()).count();
        if filled == 0 {
            continue;
        }
        let is_first = std::mem::take(&mut may_be_heading);
        let cell = |cell: &str| cell.parse().ok().filter(|n: &f64| n.abs() < 1e38);
        let cells: Option<Vec<_>> = row.iter().take(filled).map(cell).collect();
        match cells.as_deref() {
            Some([time, ..]) if rows.last().is_some_and(|(last, _)| time < last) => {
                return Err(format!(
                    "line {number}: its time is before the previous one"
                ));
            }
            Some([time, values @ ..]) if (1..=MOST_VALUES).contains(&values.len()) => {
                rows.push((*time, values.iter().map(|&value| value as f32).collect()));
            }
            None if is_first && cell(&row[0]).is_none() => {}
            _ => {
                let wanted = format!("milliseconds, and then from 1 to {MOST_VALUES} numbers");
                return Err(format!("line {number}: expected {wanted}"));
            }
        }
    }
    let start = rows.first().ok_or("it has no readings")?.0;
    let timed = |(time, values): (f64, _)| (seconds((time - start) / 1000.0), values);
    Ok(rows.into_iter().map(timed).collect())
}
