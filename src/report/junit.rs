//! Writes results as JUnit XML, which every CI server shows.

use std::time::Duration;

/// One test case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// What was tested.
    pub name: String,
    /// What groups it with others, such as the app's package.
    pub class: String,
    /// How long it took.
    pub duration: Duration,
    /// How it turned out.
    pub result: CaseResult,
}

/// How a case turned out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CaseResult {
    /// As it should.
    Passed,
    /// It found something.
    Failed {
        /// A word or a class for the finding.
        kind: String,
        /// The finding in one line.
        message: String,
        /// All there is to say, such as a stack trace.
        detail: String,
    },
    /// It could not run.
    Error {
        /// Why not.
        message: String,
    },
}

/// A document with one suite.
pub fn junit(suite: &str, cases: &[Case]) -> String {
    let count = |is: fn(&CaseResult) -> bool| cases.iter().filter(|it| is(&it.result)).count();
    let totals = format!(
        r#"name="{}" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        escaped(suite),
        cases.len(),
        count(|it| matches!(it, CaseResult::Failed { .. })),
        count(|it| matches!(it, CaseResult::Error { .. })),
        (cases.iter().map(|it| it.duration).sum::<Duration>()).as_secs_f64(),
    );
    let cases = String::from_iter(cases.iter().map(element));
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  \
         <testsuite {totals} skipped=\"0\">\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn element(case: &Case) -> String {
    let within = match &case.result {
        CaseResult::Passed => String::new(),
        CaseResult::Failed {
            kind,
            message,
            detail,
        } => {
            let [kind, message, detail] = [kind, message, detail].map(|it| escaped(it));
            format!(r#"<failure type="{kind}" message="{message}">{detail}</failure>"#)
        }
        CaseResult::Error { message } => format!(r#"<error message="{}"/>"#, escaped(message)),
    };
    format!(
        "    <testcase name=\"{}\" classname=\"{}\" time=\"{:.3}\">{within}</testcase>\n",
        escaped(&case.name),
        escaped(&case.class),
        case.duration.as_secs_f64()
    )
}

/// Text for an element or an attribute. What XML cannot hold at all is spelled out.
pub(super) fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' | '<' | '>' | '"' | '\n' | '\r' | '\t' => {
                escaped += &format!("&#{};", u32::from(character));
            }
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => escaped.extend(character.escape_unicode()),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_apps_text_stays_text() {
        let hostile = "]]></failure>&\"\n";
        let case = |result| Case {
            name: hostile.into(),
            class: "a.b".into(),
            duration: Duration::from_millis(1500),
            result,
        };
        let failed = CaseResult::Failed {
            kind: "crash".into(),
            message: hostile.into(),
            detail: format!("{hostile}\x1b"),
        };
        let xml = junit(hostile, &[case(CaseResult::Passed), case(failed)]);
        let document = roxmltree::Document::parse(&xml).unwrap();
        let find = |tag| document.descendants().find(|it| it.has_tag_name(tag));
        let (suite, failure) = (find("testsuite").unwrap(), find("failure").unwrap());
        let totals = ["tests", "failures", "errors", "time"].map(|key| suite.attribute(key));
        assert_eq!(totals, ["2", "1", "0", "3.000"].map(Some));
        assert_eq!(failure.attribute("message"), Some(hostile));
        assert_eq!(failure.text().unwrap(), format!("{hostile}\\u{{1b}}"));
    }
}
