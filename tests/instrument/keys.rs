//! Signing with keystores that keytool made, and with the key that Reprise keeps.

use std::path::Path;
use std::process::Command;

use reprise::apk::{Key, Keystore};
use reprise::instrument::Options;

use super::builds::{Scratch, assert_installable, program};
use crate::support::run;

fn add_key(path: &Path, options: &str) -> Keystore {
    let common = "-genkeypair -storepass secret1 -dname CN=Test,O=Ünïcode -keystore";
    run(Command::new("keytool")
        .args(common.split(' '))
        .arg(path)
        .args(options.split(' ')));
    Keystore {
        path: path.to_owned(),
        password: "secret1".into(),
        alias: None,
        key_password: None,
    }
}

fn refusal(keystore: &Keystore) -> String {
    Key::from_keystore(keystore).unwrap_err().to_string()
}

/// Signs with the key, and checks that apksigner names the certificate that keytool does.
fn assert_signs(scratch: &Scratch, keystore: &Keystore, alias: &str) {
    let options = Options {
        key: Some(Key::from_keystore(keystore).unwrap()),
        ..Options::default()
    };
    let build = scratch.instrument(&program("everyday"), "out.apk", options);
    let signer = assert_installable(&build.apks[0]);
    assert!(signer.contains("(JAR signing): true"), "{signer}");
    let list = [
        "-list",
        "-storepass",
        "secret1",
        "-alias",
        alias,
        "-keystore",
    ];
    let listed = run(Command::new("keytool").args(list).arg(&keystore.path));
    let digest = listed.split_whitespace().last().unwrap().replace(':', "");
    assert!(signer.contains(&digest.to_lowercase()), "{signer}{listed}");
}

#[test]
fn a_pkcs12_store_signs_once_its_key_is_chosen() {
    let scratch = Scratch::new();
    let path = scratch.path("keys.p12");
    let mut keystore = add_key(
        &path,
        "-storetype pkcs12 -keyalg RSA -keysize 2048 -alias upload",
    );
    assert_signs(&scratch, &keystore, "upload");

    add_key(&path, "-keyalg EC -alias curve");
    assert!(refusal(&keystore).ends_with("aliases: curve, upload"));
    keystore.alias = Some("curve".into());
    assert!(refusal(&keystore).contains("not an RSA key"));
    keystore.alias = Some("Upload".into());
    Key::from_keystore(&keystore).unwrap();
    keystore.password = "guess".into();
    assert!(refusal(&keystore).contains("the password is wrong"));
}

#[test]
fn a_jks_store_signs_with_its_keys_own_password() {
    let scratch = Scratch::new();
    let options = "-storetype jks -keyalg RSA -keysize 3072 -alias release -keypass secret2";
    let mut keystore = add_key(&scratch.path("keys.jks"), options);
    assert!(refusal(&keystore).contains("does not unlock the key release"));
    keystore.key_password = Some("secret2".into());
    assert_signs(&scratch, &keystore, "release");
    keystore.password = "guess!".into();
    assert!(refusal(&keystore).contains("the password is wrong"));
}

#[test]
fn commands_that_start_together_agree_on_the_users_key() {
    let scratch = Scratch::new();
    let folder = scratch.path("config");
    let fingerprint = || Key::kept_in(&folder).unwrap().fingerprint();
    let (one, other) = rayon::join(fingerprint, fingerprint);
    assert_eq!((&one, &other), (&fingerprint(), &fingerprint()));
    assert_ne!(
        one,
        Key::kept_in(&scratch.path("other")).unwrap().fingerprint()
    );

    let file = folder.join("signing-key.p12");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777,
        0o600
    );
    std::fs::write(&file, "damaged").unwrap();
    assert!(
        Key::kept_in(&folder)
            .unwrap_err()
            .to_string()
            .contains("restore it")
    );
    assert_eq!(std::fs::read(&file).unwrap(), b"damaged");
}
