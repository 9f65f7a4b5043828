//! Reads the signatures that a campaign is not to fail on.

use std::collections::BTreeSet;

/// What stands before a signature in `crashes.log`.
pub const SIGNATURE_LABEL: &str = "Signature: ";

/// The signatures in a `crashes.log`, in the JSON of a campaign, or in a list of one a line.
pub fn parse_baseline(text: &str) -> BTreeSet<String> {
    if let Ok(json) = serde_json::from_str::<serde_json::Value>(text) {
        let lists = ["crashes", "unconfirmed"].map(|key| json[key].as_array());
        let found = lists.into_iter().flatten().flatten();
        let signatures = found.filter_map(|it| it["crash"]["signature"].as_str());
        return signatures.map(String::from).collect();
    }
    let lines = || text.split(['\n', '\r']);
    let labelled = lines().filter_map(|line| line.strip_prefix(SIGNATURE_LABEL));
    let mut found: Vec<_> = labelled.collect();
    if found.is_empty() {
        found.extend(lines().filter(|line| !line.trim_start().starts_with('#')));
    }
    let found = found.into_iter().map(str::trim).filter(|it| !it.is_empty());
    found.map(String::from).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_log_a_list_and_json_say_the_same() {
        let forms = [
            "# 1 crash\n\nSignature: a.E at a.B.c\r\n    a.E: Signature: no\n    at a.B.c(B.java:1)\n",
            "# known\r\n\r\n a.E at a.B.c \r\n",
            r#"{"crashes": [{"crash": {"signature": "a.E at a.B.c"}}]}"#,
        ];
        for form in forms {
            let expected = ["a.E at a.B.c".to_owned()].into();
            assert_eq!(super::parse_baseline(form), expected, "{form}");
        }
    }
}
