//! Reads a length of time from the command line.

use std::time::Duration;

/// The longest that any command is given.
const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);

/// Reads `90s`, `10m`, `1h30m` or a number of seconds.
pub fn parse(text: &str) -> Result<Duration, &'static str> {
    let text = text.trim().to_lowercase();
    let seconds = text.parse().ok();
    let seconds = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let worded = || Duration::try_from(text.parse::<jiff::SignedDuration>().ok()?).ok();
    (seconds.or_else(worded))
        .filter(|span| !span.is_zero() && *span <= LONGEST)
        .ok_or("expected a time such as 90s, 10m or 1h30m, above zero and up to a year")
}

#[cfg(test)]
mod tests {
    #[test]
    fn units_are_optional_and_nonsense_is_refused() {
        let seconds = |text| super::parse(text).ok().map(|span| span.as_secs());
        assert_eq!(
            ["60s", "90", " 10M", "1h30m", "1.5h"].map(seconds),
            [60, 90, 600, 5400, 5400].map(Some)
        );
        assert_eq!(["0", "-5s", "soon", "", "1e30"].map(seconds), [None; 5]);
    }
}
