//! Reads a sensor's readings from CSV, as sensor loggers export them.

use std::time::Duration;

use super::seconds;

const MOST_VALUES: usize = 16;

/// Each row is a time in milliseconds and then the values. The first may be a heading.
pub(super) fn from_csv(text: &str) -> Result<Vec<(Duration, Vec<f32>)>, String> {
    let mut rows: Vec<(f64, Vec<f32>)> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let cell = |cell: &str| cell.trim().parse().ok().filter(|n: &f64| n.abs() < 1e38);
        match line
            .split(',')
            .map(cell)
            .collect::<Option<Vec<_>>>()
            .as_deref()
        {
            Some([time, ..]) if rows.last().is_some_and(|(last, _)| time < last) => {
                return Err(format!(
                    "line {number}: its time is before the previous one"
                ));
            }
            Some([time, values @ ..]) if (1..=MOST_VALUES).contains(&values.len()) => {
                rows.push((*time, values.iter().map(|&value| value as f32).collect()));
            }
            None if number == 1 || line.trim().is_empty() => {}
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
