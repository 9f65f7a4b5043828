//! The options that choose a signing key, and the consent that a release key needs.

use std::path::PathBuf;

use reprise::apk::{Key, Keystore};

use super::Failure;

#[derive(clap::Args, Default)]
pub struct Signing {
    /// Sign with a key from this PKCS12 or JKS file, rather than with your own Reprise key
    #[arg(long, value_name = "FILE")]
    pub keystore: Option<PathBuf>,
    /// The keystore's password
    #[arg(
        long,
        value_name = "PASSWORD",
        env = "REPRISE_KEYSTORE_PASSWORD",
        hide_env_values = true,
        default_value = "android"
    )]
    keystore_password: String,
    /// The key to use, if the keystore holds several
    #[arg(long, value_name = "ALIAS", requires = "keystore")]
    key_alias: Option<String>,
    /// The key's password, if it is not the keystore's
    #[arg(
        long,
        value_name = "PASSWORD",
        env = "REPRISE_KEY_PASSWORD",
        hide_env_values = true
    )]
    key_password: Option<String>,
    /// Sign the debuggable build even with a key that is not a debug key
    #[arg(long, requires = "keystore")]
    allow_release_key: bool,
}

impl Signing {
    /// The key that the user has named, if any.
    pub fn key(&self) -> Result<Option<Key>, Failure> {
        let Some(path) = &self.keystore else {
            return Ok(None);
        };
        let key = Key::from_keystore(&Keystore {
            path: path.clone(),
            password: self.keystore_password.clone(),
            alias: self.key_alias.clone(),
            key_password: self.key_password.clone(),
        })?;
        if !key.is_for_debugging() && !self.allow_release_key {
            return Err(Failure::new(
                format!(
                    "{} may hold a release key: whoever got the debuggable build could install it \
                     over the real app, and read its users' data",
                    path.display()
                ),
                "use the team's debug key, or pass --allow-release-key and keep the build private",
            ));
        }
        Ok(Some(key))
    }
}
