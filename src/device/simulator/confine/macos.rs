//! Confinement on macOS, by a `sandbox-exec` profile.
//!
//! Paths go in as parameters, so none can be read as part of the profile.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::Policy;
use crate::device::{Error, Result};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec (literal (param "PROGRAM")))
(allow signal (target self))
(allow process-info* (target self))
(allow sysctl-read)
(allow file-read-metadata)
(allow file-read* file-map-executable (subpath "/System/Library") (subpath "/usr/lib")
  (subpath "/usr/share") (subpath "/System/Volumes/Preboot/Cryptexes") (subpath "/private/var/db/timezone"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow file-read* (literal "/private/etc/hosts") (literal "/private/var/run/resolv.conf"))
"#;

/// Names the sandbox that this computer offers, or says why there is none.
pub fn describe() -> Result<String> {
    match Path::new(SANDBOX_EXEC).exists() {
        true => Ok("sandbox-exec".into()),
        false => Err(Error::Unconfinable(format!("{SANDBOX_EXEC} is missing"))),
    }
}

/// A command that runs the policy's program under it.
#[cfg_attr(not(target_os = "macos"), allow(dead_code))]
pub fn command(policy: &Policy) -> Result<Command> {
    describe()?;
    let mut command = Command::new(SANDBOX_EXEC);
    command.args(arguments(policy));
    Ok(command)
}

fn arguments(policy: &Policy) -> Vec<OsString> {
    let mut arguments = Vec::new();
    let mut define = |name: &str, path: &Path| {
        let mut definition = OsString::from(format!("{name}="));
        definition.push(path);
        arguments.extend(["-D".into(), definition]);
    };
    define("PROGRAM", &policy.program);
    let mut profile = String::from(BASE);
    let reads = (policy.readable.iter()).map(|path| ("file-read* file-map-executable", path));
    let writes = (policy.writable.iter()).map(|path| ("file-read* file-write*", path));
    for (index, (rights, path)) in reads.chain(writes).enumerate() {
        define(&format!("PATH{index}"), path);
        profile += &format!("(allow {rights} (subpath (param \"PATH{index}\")))\n");
    }
    profile += "(deny file-write-create (vnode-type SYMLINK))\n(deny file-link)\n";
    if policy.network {
        profile += NETWORK;
    }
    if let Some(port) = policy.debug_port {
        profile +=
            &format!("(allow network-bind network-inbound (local tcp \"localhost:{port}\"))\n");
    }
    arguments.extend(["-p".into(), profile.into(), policy.program.clone().into()]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_out_of_the_profile_and_the_network_is_opt_in() {
        let profile = |network| {
            let arguments = arguments(&Policy {
                program: "/jdk/bin/java".into(),
                readable: vec![],
                writable: vec!["/odd\") (allow default".into()],
                network,
                debug_port: None,
            });
            assert!(arguments.contains(&"PATH0=/odd\") (allow default".into()));
            arguments[arguments.len() - 2].to_str().unwrap().to_owned()
        };
        assert!(!profile(false).contains("odd") && !profile(false).contains("network"));
        assert!(profile(true).contains("network-outbound"));
    }
}
