use std::io::Cursor;

use super::*;

fn gpx(points: &str) -> Result<Vec<(Duration, Location)>, String> {
    let namespace = "http://www.topografix.com/GPX/1/1";
    route::from_gpx(&format!("<gpx xmlns='{namespace}'>\n{points}</gpx>"))
}

#[test]
fn a_track_keeps_its_times_and_gains_speed_and_bearing() {
    let fixes = gpx("<wpt lat='9' lon='9'/><trk><trkseg>
        <trkpt lat='0' lon='0'><ele>12.5</ele><time>2024-05-01T09:30:00Z</time></trkpt>
        <trkpt lat='0' lon='0.001'><time>2024-05-01T11:30:10+02:00</time></trkpt>
        <trkpt lat='-0.001' lon='0.001'><speed>3</speed></trkpt></trkseg></trk>");
    let brief =
        |(at, fix): &(Duration, Location)| (at.as_secs(), fix.altitude, fix.speed, fix.bearing);
    assert_eq!(
        Vec::from_iter(fixes.unwrap().iter().map(brief)),
        [
            (0, Some(12.5), None, None),
            (10, None, Some(11.12), Some(90.0)),
            (11, None, Some(3.0), Some(180.0))
        ]
    );
}

#[test]
fn a_bad_track_is_refused_with_its_line() {
    let at = |time| format!("<wpt lat='1' lon='1'><time>{time}</time></wpt>\n");
    let backwards = at("2024-05-01T09:30:05") + &at("2024-05-01T09:30:00");
    for (points, complaint) in [
        ("<wpt lat='91' lon='0'/>", "line 2: `lat` is \"91\""),
        ("<wpt lat='1'/>", "line 2: `lon`"),
        (&at("noon"), "line 2: \"noon\" is not a time"),
        (&backwards, "line 3: its time is before"),
        ("", "it has no track"),
        ("<wpt", "it is not GPX"),
    ] {
        let error = gpx(points).unwrap_err();
        assert!(error.starts_with(complaint), "{error}");
    }
}

#[test]
fn travel_crosses_the_date_line_the_short_way_at_its_speed() {
    let fixes = route::through(&[(0.0, 179.5), (0.0, -179.5)], 1000.0);
    let (at, last) = fixes.last().unwrap();
    assert_eq!((at.as_secs(), last.longitude), (111, -179.5));
    assert_eq!((last.speed, last.bearing), (Some(1000.0), Some(90.0)));
    let longitudes = fixes.iter().map(|(_, fix)| fix.longitude.abs());
    assert!(
        longitudes
            .into_iter()
            .all(|it| (179.5..=180.0).contains(&it))
    );
}

#[test]
fn readings_count_from_their_first_row() {
    let rows = readings::from_csv("ms,x,y\n1000, 1,2\n\n1250,3,4.5\n").unwrap();
    let later = Duration::from_millis(250);
    assert_eq!(
        rows,
        [(Duration::ZERO, vec![1.0, 2.0]), (later, vec![3.0, 4.5])]
    );
    for saved in [
        "\nms;x;y;\r1000;1;2;\r;;;\r1250;3;4.5;",
        "\"1000\"\t\"1\"\t\"2\"\r\n1250\t3\t4.5\r\n",
    ] {
        assert_eq!(readings::from_csv(saved).unwrap(), rows);
    }
    assert!(
        readings::from_csv("0,x\n5,1")
            .unwrap_err()
            .starts_with("line 1")
    );
    for bad in ["0,1\n5,x", "5,1\n4,1", "0,1\n5", "0,1\n5,NaN"] {
        assert!(readings::from_csv(bad).unwrap_err().starts_with("line 2"));
    }
}

#[test]
fn stereo_of_24_bits_becomes_mono_of_16() {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: 8000,
        bits_per_sample: 24,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    for sample in [100, 300, -1000, -1000] {
        writer.write_sample(sample << 8).unwrap();
    }
    writer.finalize().unwrap();
    let file = file.into_inner();
    assert_eq!(sound::from_wav(&file).unwrap().samples, [200, -1000]);
    assert!(sound::from_wav(&file[..file.len() - 1]).is_err());
}

#[test]
fn a_folder_of_images_holds_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let error = || Feed::images(folder.path(), GLANCE).unwrap_err().to_string();
    assert_eq!(error(), "the folder is empty");
    fs::write(folder.path().join("notes.txt"), "text").unwrap();
    assert_eq!(error(), "notes.txt is not a PNG or JPEG");
}
