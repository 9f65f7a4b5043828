//! Turns a stack trace of an instrumented app into the one that its developer would recognise.

use super::Mapping;
use super::companions::MARK;
use super::mapping::Frame;

const OWN_PACKAGES: [&str; 2] = ["reprise.runtime.", "reprise.simulator."];

/// Hides the runtime's frames and the generated ones, and undoes R8's renaming and inlining.
///
/// Frames are written `pkg.Class.method(File.java:12)`, innermost first. A line of another form
/// is kept as it is.
pub fn source_frames(frames: &[String], mapping: Option<&Mapping>) -> Vec<String> {
    let mut shown = Vec::new();
    // The wrapper that comes next, after a callback's moved body.
    let mut wrapper = None;
    // The runtime's loop is entered from a message, whose dispatch the app never asked for.
    let mut under_loop = false;
    for text in frames {
        let Some(mut frame) = parse(text) else {
            shown.push(text.clone());
            continue;
        };
        under_loop = frame.class == "reprise.runtime.Loop" || under_loop && is_dispatch(&frame);
        let is_ours = under_loop
            || OWN_PACKAGES
                .iter()
                .any(|package| frame.class.starts_with(package))
            || frame.class.contains(MARK);
        if is_ours || frame.method.starts_with(MARK) {
            continue;
        }
        let place = (frame.class.clone(), frame.method.clone());
        if wrapper.take() == Some(place) {
            continue;
        }
        let mut text = text.clone();
        if let Some(name) = frame.method.strip_suffix(MARK) {
            text = text.replacen(&format!("{MARK}("), "(", 1);
            frame.method = name.to_owned();
            wrapper = Some((frame.class.clone(), frame.method.clone()));
        }
        match mapping.map(|mapping| mapping.retrace(&frame)) {
            Some(source) if source != [frame] => shown.extend(source.iter().map(write)),
            _ => shown.push(text),
        }
    }
    shown
}

fn is_dispatch(frame: &Frame) -> bool {
    frame.class == "android.os.Handler" || frame.class.starts_with("reprise.runtime.")
}

fn parse(text: &str) -> Option<Frame> {
    let (name, place) = text.strip_suffix(')')?.split_once('(')?;
    let (class, method) = name.rsplit_once('.')?;
    let (file, line) = place.rsplit_once(':').unwrap_or((place, ""));
    Some(Frame {
        class: class.to_owned(),
        method: method.to_owned(),
        parameters: String::new(),
        file: Some(file.to_owned()),
        line: line.parse().ok(),
    })
}

fn write(frame: &Frame) -> String {
    let file = frame.file.as_deref().unwrap_or("Unknown Source");
    let line = frame
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    format!("{}.{}({file}{line})", frame.class, frame.method)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAPPING: &str = r#"# compiler: R8
com.app.Notes -> a.a:
# {"id":"sourceFile","fileName":"Notes.kt"}
    int count -> b
    1:3:void save(int):10:12 -> b
    4:5:int com.app.Store$Row.size():70:71 -> b
    4:5:void save(int):13 -> b
    6:6:void load():40:40 -> b
com.app.Notes$$ExternalSyntheticLambda0 -> a.b:
    1:2:void com.app.Notes.lambda$onCreate$0():25:25 -> run
    1:2:void run():0 -> run
      # {"id":"com.android.tools.r8.synthesized"}
"#;

    fn shown(frames: &[&str], mapping: Option<&Mapping>) -> Vec<String> {
        let frames: Vec<_> = frames.iter().map(|it| it.to_string()).collect();
        source_frames(&frames, mapping)
    }

    #[test]
    fn generated_frames_are_hidden_and_recursion_is_not() {
        let frames = [
            "reprise.runtime.Pools.execute(Pools.java:9)",
            "com.app.$reprise$0_7.execute$3(Unknown Source:2)",
            "com.app.Job.$reprise$secret$4(Unknown Source)",
            "com.app.Job.run$reprise(Job.java:5)",
            "com.app.Job.run(Unknown Source:9)",
            "com.app.Job.run$reprise(Job.java:7)",
            "com.app.Job.run(Unknown Source:9)",
            "java.lang.Thread.sleep(Native Method)",
        ];
        let expected = [
            "com.app.Job.run(Job.java:5)",
            "com.app.Job.run(Job.java:7)",
            "java.lang.Thread.sleep(Native Method)",
        ];
        assert_eq!(shown(&frames, None), expected);
    }

    #[test]
    fn renaming_and_inlining_are_undone() {
        let frames = [
            "a.a.b(SourceFile:5)",
            "a.a.b(SourceFile:6)",
            "a.b.run$reprise(SourceFile:2)",
            "a.b.run(SourceFile)",
            "android.os.Looper.loop(Looper.java:288)",
        ];
        let expected = [
            "com.app.Store$Row.size(Store.java:71)",
            "com.app.Notes.save(Notes.kt:13)",
            "com.app.Notes.load(Notes.kt:40)",
            "com.app.Notes.lambda$onCreate$0(Notes.kt:25)",
            "android.os.Looper.loop(Looper.java:288)",
        ];
        for text in [MAPPING.to_owned(), MAPPING.replace('\n', "\r\n")] {
            let mapping = Mapping::parse("mapping.txt", text).unwrap();
            assert_eq!(shown(&frames, Some(&mapping)), expected);
        }
    }
}
