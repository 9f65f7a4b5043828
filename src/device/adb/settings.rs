//! What kind of phone it is, and the changes to it that must be undone afterwards.

use super::ledger::Ledger;
use super::shell::words;
use super::{Error, PATIENCE, Remote, Result, quote};
use crate::device::{Location, Profile, Rotation};

/// What a file that a pushed one replaces is called meanwhile.
const SET_ASIDE: &str = ".before-reprise";

impl Remote {
    /// The kind of device this is.
    pub fn profile(&self) -> Result<Profile> {
        let properties = self.line("getprop")?;
        let property = |name: &str| {
            let start = format!("[{name}]: [");
            let mut values = properties.lines().filter_map(|it| it.strip_prefix(&start));
            values.next()?.strip_suffix(']').filter(|it| !it.is_empty())
        };
        let api = property("ro.build.version.sdk").and_then(|api| api.parse().ok());
        let api = api.ok_or_else(|| Error::failed("getprop", "it gave no API level"))?;
        if api < 21 {
            return Err(Error::TooOld(api));
        }
        // Android 5 keeps the locale in two parts.
        let parts =
            |language, region| Some(format!("{}-{}", property(language)?, property(region)?));
        let locale = (property("persist.sys.locale").map(String::from))
            .or_else(|| parts("persist.sys.language", "persist.sys.country"))
            .or_else(|| property("ro.product.locale").map(String::from))
            .or_else(|| parts("ro.product.locale.language", "ro.product.locale.region"));
        let [width, height] = self.measure("size")?;
        let [dpi] = self.measure("density")?;
        Ok(Profile {
            api,
            width,
            height,
            dpi,
            locale: locale.unwrap_or_else(|| "en-US".into()),
            zone: property("persist.sys.timezone").unwrap_or("GMT").into(),
            phone: Some(property("ro.build.fingerprint").unwrap_or_default().into()),
        })
    }

    /// An override comes after the physical figure, and is the one that apps see.
    fn measure<const N: usize>(&self, what: &str) -> Result<[u32; N]> {
        let (said, label) = (self.run(&["wm", what])?, format!(" {what}: "));
        let numbers = said.rsplit_once(&label).and_then(|(_, figure)| {
            let numbers = figure.trim().split('x').map(|it| it.parse().ok());
            numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()
        });
        numbers.ok_or_else(|| Error::failed(&format!("wm {what}"), &said))
    }

    /// `run-as` reaches the owner's data, so the app must not run as anyone else.
    pub(super) fn check_user(&self) -> Result<()> {
        let output = self.attempt("am get-current-user", PATIENCE)?;
        match output.text().trim().parse::<u32>() {
            Ok(user @ 1..) => Err(Error::OtherUser(user.to_string())),
            _ => Ok(()),
        }
    }
}

/// Changes the phone on an app's behalf, each time after writing down how to change it back.
pub(super) struct Changes<'a> {
    pub remote: &'a Remote,
    pub ledger: &'a mut Ledger,
    pub package: &'a str,
}

impl Changes<'_> {
    fn note(&mut self, what: &str, undo: &str) -> Result<()> {
        self.ledger.note(self.remote, self.package, what, undo)
    }

    /// A permission that this version of Android does not decide at run time is left as it is.
    pub fn permission(&mut self, name: &str, granted: bool) -> Result<()> {
        let states = self.remote.permissions(self.package)?;
        let state = states.iter().find(|(known, _)| known == name);
        let verb = |granted| if granted { "grant" } else { "revoke" };
        let (change, undo) = (verb(granted), verb(!granted));
        let (change, undo) = (
            ["pm", change, self.package, name],
            ["pm", undo, self.package, name],
        );
        match state {
            Some((_, was)) if *was == granted => Ok(()),
            Some(_) => {
                self.note(name, &words(&undo))?;
                self.remote.run(&change).map(drop)
            }
            // Before Android 10 the list leaves out those that the user was never asked for.
            None if granted => {
                self.note(name, &format!("{} >/dev/null 2>&1", words(&undo)))?;
                self.remote.attempt(&words(&change), PATIENCE).map(drop)
            }
            None => Ok(()),
        }
    }

    pub fn rotation(&mut self, rotation: Rotation) -> Result<()> {
        let turns = (rotation as u8).to_string();
        for (name, value) in [("accelerometer_rotation", "0"), ("user_rotation", &turns)] {
            let undo = match self
                .remote
                .run(&["settings", "get", "system", name])?
                .trim()
            {
                "null" => words(&["settings", "delete", "system", name]) + " >/dev/null",
                was => words(&["settings", "put", "system", name, was]),
            };
            self.note(name, &undo)?;
            self.remote
                .run(&["settings", "put", "system", name, value])?;
        }
        Ok(())
    }

    /// Stands in for the GPS, which the shell can do from Android 12. It gives a place and no more.
    pub fn location(&mut self, location: &Location, api: u32) -> Result<()> {
        const PROVIDERS: &str = "cmd location providers";
        const RIGHT: &str = "com.android.shell android:mock_location";
        if api < 31 {
            return Err(Error::Unable("be given a location before Android 12"));
        }
        if !self.ledger.knows("location") {
            let had_right = self.remote.line(&format!("appops get {RIGHT}"))?;
            let mut undo = format!("{PROVIDERS} remove-test-provider gps");
            if !had_right.contains(": allow") {
                undo += &format!("; appops set {RIGHT} deny");
            }
            self.note("location", &undo)?;
            self.remote.line(&format!(
                "appops set {RIGHT} allow && {PROVIDERS} add-test-provider gps && \
                 {PROVIDERS} set-test-provider-enabled gps true"
            ))?;
        }
        let place = format!("{},{}", location.latitude, location.longitude);
        let report = format!("{PROVIDERS} set-test-provider-location gps --accuracy 5 --location");
        self.remote
            .line(&format!("{report} {}", quote(place)))
            .map(drop)
    }

    /// A file of the user's that is in the way gets another name, and its own back afterwards.
    pub fn shared_file(&mut self, path: &str, contents: &[u8]) -> Result<()> {
        if !self.ledger.knows(path) {
            let (file, aside) = (quote(path), quote(format!("{path}{SET_ASIDE}")));
            let look = format!(
                "if [ -d {file} ] || [ -e {aside} ]; then echo blocked; \
                 elif [ -e {file} ]; then echo taken; fi"
            );
            match self.remote.line(&look)?.trim() {
                "" => self.note(path, &format!("rm -f {file}"))?,
                "taken" => {
                    self.note(path, &format!("[ ! -e {aside} ] || mv {aside} {file}"))?;
                    self.remote.line(&format!("mv {file} {aside}"))?;
                }
                _ => {
                    let cause = format!("it is a folder, or {path}{SET_ASIDE} exists");
                    return Err(Error::failed(&format!("push {path}"), &cause));
                }
            }
        }
        self.remote.wait(self.remote.transport.push(contents, path))
    }

    /// While an app is the one to debug, the system does not end it for being slow.
    pub fn debug_app(&mut self, waits: bool) -> Result<()> {
        self.note("debug", "am clear-debug-app")?;
        let mut command = vec!["am", "set-debug-app", "--persistent"];
        command.extend(waits.then_some("-w"));
        command.push(self.package);
        self.remote.run(&command).map(drop)
    }
}
