//! The language as its users write it, and the messages they get for their slips.

use proptest::prelude::*;

use super::{Kind, Source};

fn parse(text: &str) -> Result<Vec<String>, String> {
    let source = Source {
        name: "my.spec".into(),
        text: text.into(),
    };
    let rules = source.parse().map_err(|error| error.to_string())?;
    let keyword = |kind: &Kind| format!("{kind:?}");
    let lines = rules.iter();
    Ok(lines
        .map(|rule| format!("{} {} {rule}", rule.channel, keyword(&rule.kind)))
        .collect())
}

const VALERA: &str = "[Location]
[downcall]
public Location getLastKnownLocation(String provider);
[upcall]
public abstract void onLocationChanged(Location location);
[Camera]
[ upcall ]
public abstract void onPreviewFrame (
    [ xpointer ] byte [] data,
    Camera camera);
[downcall] void requestLocationUpdates(...);
";

#[test]
fn valeras_notation_is_valid_as_it_stands() {
    insta::assert_snapshot!(parse(VALERA).unwrap().join("\n"));
}

#[test]
fn signatures_may_be_pasted_from_java() {
    let rules = parse(
        "import android.hardware.Camera; import java.util.*;
         import android.os.Handler.Callback;
         /* Generics, annotations and throws clauses are dropped. */
         [downcall] [live] @Nullable public static <T> List<Map<T, int[]>> a.b.Sdk.find(
             final T key, @Size(min = 1) [out] float values[], String... names) throws IOException, X
         [hook Cameras] void Camera.setPreviewCallback(Camera.PreviewCallback); # no name
         [around Loops.handle] boolean Callback.handleMessage(android.os.Message);
         [ordered first if Locks.shared] * java.util.concurrent.Future.*(...); // any method
         [created Threads.created] Thread;
         [created Clocks.date] java.util.Date();",
    );
    insta::assert_snapshot!(rules.unwrap().join("\n"));
}

#[test]
fn a_field_may_be_named_with_or_without_its_type() {
    let lines = "[volatile] a.B.c\n[volatile] private List<T>[] a.B.c;\n[volatile] int a.B.c";
    assert_eq!(parse(lines).unwrap(), ["my Volatile a.B.c"; 3]);
    assert!(parse("[volatile] a.B.*;").is_err() && parse("[volatile] int a.B.c();").is_err());
}

#[test]
fn windows_files_mean_the_same() {
    let text = format!("\u{feff}{}", VALERA.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(parse(&Source::read(&file).unwrap().text), parse(VALERA));
    }
    assert_eq!(parse(&VALERA.replace("upcall", "UpCall")), parse(VALERA));
}

#[test]
fn a_file_with_no_line_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "[Scale]\n# [downcall] int a.B.c();\n").unwrap();
    let error = Source::read(&file).unwrap_err();
    assert!(error.to_string().contains("names no method"), "{error}");
}

#[test]
fn slips_are_located_and_corrected() {
    let slips = [
        "[A]\r\n[downcal] int a.B.c();",
        "[A]\n[Upcal]\nvoid onDone();",
        "[upcall] void onData([xpointr] byte[] data);",
        "int a.B.c();",
        "[downcall] a.B.c();",
        "[downcall] int a.B.c(int x int y);",
        "[downcall] int a.B.c(",
        "[downcall] int a.B.c([out] int x);",
        "[upcall] [live] void onDone();",
        "[ordered] int size();",
        "[Location\n[downcall] int a.B.c();",
        "/* [downcall]",
    ];
    let messages = slips.map(|text| parse(text).unwrap_err());
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn every_built_in_spec_parses() {
    for source in Source::built_in() {
        assert!(!source.parse().unwrap().is_empty(), "{}", source.name);
    }
}

proptest! {
    #[test]
    fn no_text_panics(words in prop::collection::vec(prop::sample::select(&[
        "[", "]", "(", ")", "<", ">", ";", ",", ".", "...", "*", "@", "\n", "\r", "/*", "é", "$",
        "[downcall]", "[created A.b]", "[volatile]",
        "[ordered", "hook", "import", "throws", "int", "a", "B",
    ]), 0..14)) {
        let _ = parse(&words.join(" "));
    }
}
