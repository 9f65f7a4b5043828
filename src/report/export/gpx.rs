//! Location fixes as a GPX 1.1 track.

use super::date;
use crate::report::Timeline;
use crate::report::junit::escaped;
use crate::report::media::fixes;

/// `None` if there are no fixes.
pub(super) fn write(name: &str, timeline: &Timeline) -> Option<String> {
    let mut points = String::new();
    for fix in fixes(timeline) {
        // GPX has no longitude of 180.
        let longitude = if fix.longitude == 180.0 {
            -180.0
        } else {
            fix.longitude
        };
        points += &format!(r#"    <trkpt lat="{}" lon="{longitude}">"#, fix.latitude);
        if let Some(metres) = fix
            .value
            .field("altitude")
            .real()
            .filter(|it| it.is_finite())
        {
            points += &format!("<ele>{metres}</ele>");
        }
        if let Some(time) = fix.value.field("time").int().and_then(date) {
            points += &format!("<time>{time}</time>");
        }
        points += "</trkpt>\n";
    }
    (!points.is_empty()).then(|| {
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <gpx version=\"1.1\" creator=\"Reprise\" xmlns=\"http://www.topografix.com/GPX/1/1\">\n  \
             <trk><name>{}</name><trkseg>\n{points}  </trkseg></trk>\n</gpx>\n",
            escaped(name)
        )
    })
}
