//! Stand-ins for the package manager and for `run-as`. Sources are Android 14's.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use reprise::apk::{App, Manifest};
use reprise::device::{Device, Sensor};

use super::System;
use super::stand_in::Answer;

const RUNTIME_PERMISSIONS: [&str; 4] = [
    "CAMERA",
    "RECORD_AUDIO",
    "ACCESS_FINE_LOCATION",
    "ACCESS_COARSE_LOCATION",
];

pub struct Package {
    pub apks: Vec<PathBuf>,
    pub manifest: Manifest,
    pub permissions: BTreeMap<String, bool>,
    signer: Vec<u8>,
}

/// The certificate, which is all of a JAR signature's block but the 2048 bits at its end.
fn signer(apk: &reprise::apk::Apk) -> Option<Vec<u8>> {
    let block = apk
        .read(apk.names().find(|name| name.ends_with(".RSA"))?)
        .ok()?;
    Some(block[..block.len() - 256].to_vec())
}

/// `PackageManagerShellCommand.doCommitSession` and `runInstallCommit`.
fn failure(message: &str) -> Answer {
    Answer::says(1, format!("Failure [{message}]\n"))
}

impl System {
    /// `PackageManagerShellCommand`.
    pub fn pm(&mut self, words: &[&str], input: &[u8]) -> Answer {
        match *words {
            // displayPackageFilePath
            ["path", package] => match self.packages.get(package) {
                Some(found) => Answer::ok(String::from_iter(found.apks.iter().map(|apk| {
                    format!(
                        "package:/{}\n",
                        apk.strip_prefix(&self.root).unwrap().display()
                    )
                }))),
                None => Answer::says(1, ""),
            },
            // runInstallCreate. StorageManager's IOException leaves by BasicShellCommandHandler.exec.
            ["install-create", ..] if self.is_full => Answer::fails(
                255,
                "\nException occurred while executing 'install-create':\n\
                 android.os.ParcelableException: java.io.IOException: \
                 Requested internal only, but not enough space\n",
            ),
            ["install-create", ref flags @ ..] => {
                self.sessions.push(flags.contains(&"-d"));
                let id = self.sessions.len();
                fs::create_dir(self.root.join(format!("data/app/{id}"))).unwrap();
                Answer::ok(format!("Success: created install session [{id}]\n"))
            }
            // doWriteSplit
            ["install-write", "-S", size, id, name, "-"] => {
                fs::write(self.root.join(format!("data/app/{id}/{name}")), input).unwrap();
                Answer::ok(format!("Success: streamed {size} bytes\n"))
            }
            ["install-abandon", _] => Answer::ok("Success\n"),
            ["install-commit", id] => self.commit(id.parse().unwrap()),
            // runUninstall
            ["uninstall", package] if self.packages.contains_key(package) => {
                self.uninstall(package);
                Answer::ok("Success\n")
            }
            ["uninstall", _] => failure("DELETE_FAILED_INTERNAL_ERROR"),
            [verb @ ("grant" | "revoke"), package, name] => {
                self.grant(package, name, verb == "grant")
            }
            _ => super::unknown(words),
        }
    }

    /// `InstallPackageHelper.verifyReplacingVersionCode`, `PackageManagerServiceUtils.verifySignatures`.
    fn commit(&mut self, id: usize) -> Answer {
        let Ok(app) = App::open(&[self.root.join(format!("data/app/{id}"))]) else {
            return failure("INSTALL_PARSE_FAILED_NOT_APK: Failed to parse");
        };
        let signers = Vec::from_iter(app.apks().iter().map(signer));
        let Some(signer) = signers[0]
            .clone()
            .filter(|_| signers.iter().all(|it| *it == signers[0]))
        else {
            return failure("INSTALL_PARSE_FAILED_NO_CERTIFICATES: Failed to collect certificates");
        };
        let (manifest, name) = (app.manifest().clone(), &app.manifest().package);
        let is_runtime = |name: &&String| RUNTIME_PERMISSIONS.iter().any(|it| name.ends_with(it));
        let asked = manifest.permissions.iter().filter(is_runtime);
        let mut permissions = BTreeMap::from_iter(asked.map(|name| (name.clone(), false)));
        if let Some(old) = self.packages.get(name) {
            if manifest.version_code < old.manifest.version_code && !self.sessions[id - 1] {
                return failure("INSTALL_FAILED_VERSION_DOWNGRADE: Downgrade detected");
            }
            if old.signer != signer {
                let cause = "signatures do not match newer version; ignoring!";
                let code = "INSTALL_FAILED_UPDATE_INCOMPATIBLE";
                return failure(&format!("{code}: Existing package {name} {cause}"));
            }
            permissions.extend(old.permissions.clone());
        }
        self.force_stop(name);
        for folder in self.data_folders(name) {
            fs::create_dir_all(folder.join("cache")).unwrap();
            fs::create_dir_all(folder.join("code_cache")).unwrap();
        }
        let package = Package {
            apks: app.paths(),
            manifest,
            permissions,
            signer,
        };
        self.packages.insert(name.clone(), package);
        Answer::ok("Success\n")
    }

    pub fn uninstall(&mut self, package: &str) {
        self.force_stop(package);
        if self.packages.remove(package).is_some() {
            for folder in self.data_folders(package) {
                fs::remove_dir_all(folder).unwrap();
            }
            for kind in ["data", "media"] {
                let android = self.disk.join("storage/emulated/0/Android");
                let _ = fs::remove_dir_all(android.join(kind).join(package));
            }
        }
    }

    /// `runGrantRevokePermission`, which prints nothing. Revoking kills the app.
    pub fn grant(&mut self, package: &str, name: &str, granted: bool) -> Answer {
        let found = self.packages.get_mut(package);
        let Some(state) = found.and_then(|it| it.permissions.get_mut(name)) else {
            let cause = format!("Package {package} has not requested permission {name}");
            let heading = "\nException occurred while executing 'grant':";
            return Answer::fails(
                255,
                format!("{heading}\njava.lang.SecurityException: {cause}\n"),
            );
        };
        *state = granted;
        if !granted {
            self.force_stop(package);
        } else if self.running.as_deref() == Some(package) {
            self.simulator.set_permission(name, true).unwrap();
        }
        Answer::ok("")
    }

    /// `Settings.dumpPackageLPr` and `dumpRuntimePermissionsLPr`.
    pub fn dump_package(&self, name: &str) -> Answer {
        let Some(package) = self.packages.get(name) else {
            return Answer::ok(format!("Unable to find package: {name}\n"));
        };
        let mut dump = format!("Packages:\n  Package [{name}] (1a2b3c):\n");
        dump += "    User 0: ceDataInode=7 installed=true\n      runtime permissions:\n";
        for (name, granted) in &package.permissions {
            dump += &format!("        {name}: granted={granted}, flags=[ USER_SET]\n");
        }
        Answer::ok(dump)
    }

    /// `system/core/run-as/run-as.cpp`. On success the stand-in itself runs the command.
    pub fn run_as(&self, package: &str) -> Answer {
        let cause = match self.packages.get(package) {
            None => "unknown package",
            Some(found) if !found.manifest.debuggable => "package not debuggable",
            Some(_) if self.is_run_as_broken => "package has corrupt installation",
            Some(_) => return Answer::ok(""),
        };
        Answer::fails(1, format!("run-as: {cause}: {package}\n"))
    }

    pub fn data_folders(&self, package: &str) -> [PathBuf; 2] {
        ["data/data", "data/user_de/0"].map(|folder| self.disk.join(folder).join(package))
    }

    /// Makes an app the simulator's one app. That erases the simulator's disk, so it is moved away.
    pub fn load(&mut self, name: &str) {
        let package = &self.packages[name];
        let app = reprise::device::App {
            package: name.into(),
            apks: package.apks.clone(),
        };
        let parts = ["data", "storage"].map(|it| {
            (
                self.disk.join(it),
                self.disk.with_file_name(it.to_uppercase()),
            )
        });
        parts
            .iter()
            .for_each(|(part, away)| fs::rename(part, away).unwrap());
        self.simulator.install(&app).unwrap();
        for (part, away) in parts {
            fs::remove_dir_all(&part).unwrap();
            fs::rename(away, part).unwrap();
        }
        // A phone at rest feels gravity.
        self.simulator
            .set_sensor(Sensor(1), &[0.0, 0.0, 9.81])
            .unwrap();
        for (name, granted) in &package.permissions {
            self.simulator.set_permission(name, *granted).unwrap();
        }
    }
}
