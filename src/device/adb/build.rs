//! Puts a build in place of the installed app, with the user's key and within what they allow.

use std::path::{Path, PathBuf};

use super::{Error, Options, Remote};
use crate::apk::{self, Apk, Manifest, Rewrite};
use crate::device::error::At;
use crate::device::{self, App, Result, is_package_name};

/// Returns the manifest of the build's base.
pub(super) fn install(remote: &Remote, app: &App, options: &Options, api: u32) -> Result<Manifest> {
    let bad_app = |cause: apk::Error| device::Error::BadApp {
        apk: app.apks.first().cloned().unwrap_or_default(),
        cause: cause.to_string(),
    };
    let (package, say) = (&app.package, &options.progress);
    if !is_package_name(package) {
        return Err(Error::BadPackage(package.clone()).into());
    }
    let base = Apk::open(app.apks.first().ok_or(device::Error::NoApp)?).map_err(bad_app)?;
    let folder = tempfile::tempdir().at(&std::env::temp_dir())?;
    let apks = match &options.key {
        Some(key) => sign(&app.apks, key, folder.path()).map_err(bad_app)?,
        None => app.apks.clone(),
    };
    say(&format!("Installing {package} on {}", remote.serial()));
    let mut flags = Vec::from_iter(options.downgrade.then_some("-d"));
    flags.extend((api >= 34).then_some("--bypass-low-target-sdk-block"));
    match remote.install(package, &apks, &flags) {
        Err(Error::OtherKey(_)) if options.reinstall => {
            say(&format!(
                "Erasing {package} and its data, as --reinstall allows"
            ));
            remote.run(&["pm", "uninstall", package])?;
            remote.install(package, &apks, &flags)?;
        }
        installed => installed?,
    }
    Ok(base.manifest().clone())
}

fn sign(apks: &[PathBuf], key: &apk::Key, folder: &Path) -> apk::Result<Vec<PathBuf>> {
    let sign = |(index, path)| {
        let apk = Apk::open(path)?;
        let copy = folder.join(format!("{index}.apk"));
        let mut out = Rewrite::create(&copy, apk.manifest().min_sdk)?;
        apk.names()
            .try_for_each(|name| out.copy(&apk, name, name))?;
        let signed = out.sign(key)?;
        signed
            .persist(&copy)
            .map_err(|failure| apk::Error::write(&copy)(failure.error))?;
        Ok(copy)
    };
    apks.iter().enumerate().map(sign).collect()
}
