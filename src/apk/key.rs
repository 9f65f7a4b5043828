//! The key that signs instrumented APKs: the user's own, or one that Reprise keeps for them.
//!
//! Android updates an app only under the key that installed it, and the alternative erases the
//! app's data. So the generated key is made once per user and never replaced.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use p12_keystore::{KeyStoreEntry, Pkcs12ImportPolicy, PrivateKeyChain};
use rsa::pkcs8::{DecodePrivateKey, EncodePrivateKey};
use rsa::signature::{SignatureEncoding, Signer};
use sha2::{Digest, Sha256};
use x509_cert::builder::{Builder, CertificateBuilder, profile::BuilderProfile};
use x509_cert::der::{Decode, Encode};
use x509_cert::spki::{SubjectPublicKeyInfo, SubjectPublicKeyInfoRef};
use x509_cert::{Certificate, TbsCertificate, ext::Extension, name::Name, time::Validity};

use super::{Error, Result};

const USER_KEYSTORE: &str = "signing-key.p12";
/// Public, like that of Android's debug keystore: the file's permissions protect the key.
const USER_PASSWORD: &str = "android";
const JKS_MAGIC: [u8; 4] = [0xfe, 0xed, 0xfe, 0xed];

/// Where a key is, and how to unlock it.
#[derive(Clone)]
pub struct Keystore {
    /// A PKCS12 or JKS file.
    pub path: PathBuf,
    /// The store's password.
    pub password: String,
    /// The key to use, needed only when the store holds several.
    pub alias: Option<String>,
    /// The key's password in a JKS store, when it is not the store's.
    pub key_password: Option<String>,
}

/// An RSA key and its certificate.
#[derive(Clone)]
pub struct Key {
    signer: rsa::pkcs1v15::SigningKey<Sha256>,
    pub(super) certificate: Certificate,
    /// The certificate as it was stored. Android compares signers by these very bytes.
    pub(super) certificate_bytes: Vec<u8>,
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({})", self.fingerprint())
    }
}

impl Key {
    /// The user's key in `$REPRISE_CONFIG` or their configuration folder, made on first use.
    pub fn for_user() -> Result<Self> {
        Self::kept_in(&user_folder()?)
    }

    /// Tells the user's key from any other that they have had, without the cost of unlocking it.
    pub fn user_digest() -> Result<[u8; 32]> {
        let path = user_keystore(&user_folder()?)?;
        let store = std::fs::read(&path).map_err(Error::read(&path))?;
        Ok(Sha256::digest(store).into())
    }

    /// The key kept in `folder`, made on first use.
    pub fn kept_in(folder: &Path) -> Result<Self> {
        let keystore = Keystore {
            path: user_keystore(folder)?,
            password: USER_PASSWORD.into(),
            alias: None,
            key_password: None,
        };
        Self::from_keystore(&keystore).map_err(|error| match error {
            Error::Keystore { path, cause, .. } => {
                let help = "restore it, or delete it to get a new key and reinstall your apps";
                let help = help.into();
                Error::Keystore { path, cause, help }
            }
            other => other,
        })
    }

    /// A key from a PKCS12 or JKS keystore.
    pub fn from_keystore(keystore: &Keystore) -> Result<Self> {
        let bytes = std::fs::read(&keystore.path).map_err(Error::read(&keystore.path))?;
        let (key, certificate_bytes) = match bytes.first_chunk() {
            Some(&JKS_MAGIC) => keystore.read_jks(&bytes)?,
            Some([0x30, ..]) => keystore.read_pkcs12(&bytes)?,
            _ => {
                let help = "convert it with `keytool -importkeystore -deststoretype pkcs12`";
                return Err(keystore.error("it is neither PKCS12 nor JKS", help));
            }
        };
        let key = rsa::PrivateKey::from_pkcs8_der(&key).map_err(|_| {
            let help = "choose an RSA key, or sign the output again with apksigner";
            keystore.error("its key is not an RSA key", help)
        })?;
        let certificate = Certificate::from_der(&certificate_bytes).map_err(|cause| {
            let cause = format!("its certificate is unreadable ({cause})");
            keystore.error(cause, "sign the output again with apksigner")
        })?;
        Ok(Self {
            signer: rsa::pkcs1v15::SigningKey::new(key),
            certificate,
            certificate_bytes,
        })
    }

    /// The SHA-256 of the certificate, as `apksigner verify --print-certs` shows it.
    pub fn fingerprint(&self) -> String {
        hex::encode(Sha256::digest(&self.certificate_bytes))
    }

    /// Whether the certificate is one that Android's build tools, or Reprise, make for debugging.
    pub fn is_for_debugging(&self) -> bool {
        let subject = self.certificate.tbs_certificate().subject().to_string();
        (subject.split(',')).any(|part| matches!(part, "CN=Android Debug" | "CN=Reprise"))
    }

    /// Signs with RSASSA-PKCS1-v1_5 and SHA-256.
    pub(super) fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        let signature = self.signer.try_sign(message).map_err(Error::signing)?;
        Ok(signature.to_vec())
    }
}

impl Keystore {
    /// Returns the private key and its certificate.
    fn read_pkcs12(&self, bytes: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
        let policy = Pkcs12ImportPolicy::Strict;
        let store = p12_keystore::KeyStore::from_pkcs12(bytes, &self.password, policy)
            .map_err(|cause| self.locked(cause))?;
        let chain = self.choose(store.entries().filter_map(|(alias, entry)| match entry {
            KeyStoreEntry::PrivateKeyChain(chain) => Some((alias.clone(), chain)),
            _ => None,
        }))?;
        let certificate = chain.certs().first().map(|first| first.as_der().to_vec());
        Ok((chain.key().as_der().into(), certificate.unwrap_or_default()))
    }

    fn read_jks(&self, bytes: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
        let mut store = jks::KeyStore::with_options(jks::KeyStoreOptions {
            password_bytes: |password| {
                let password = String::from_utf8_lossy(password);
                password.encode_utf16().flat_map(u16::to_be_bytes).collect()
            },
            ..Default::default()
        });
        store
            .load(bytes, self.password.as_bytes())
            .map_err(|cause| self.locked(cause))?;
        let keys = store.aliases().into_iter();
        let keys = keys.filter(|alias| store.is_private_key_entry(alias));
        let alias = self.choose(keys.map(|alias| (alias.clone(), alias)))?;
        let password = self.key_password.as_ref().unwrap_or(&self.password);
        let entry = store.get_private_key_entry(&alias, password.as_bytes());
        let entry = entry.map_err(|_| {
            let cause = format!("the password does not unlock the key {alias}");
            self.error(cause, "give the key's own password as well as the store's")
        })?;
        let certificate = entry.certificate_chain.first().map(|it| it.content.clone());
        Ok((entry.private_key.clone(), certificate.unwrap_or_default()))
    }

    fn choose<T>(&self, keys: impl Iterator<Item = (String, T)>) -> Result<T> {
        let mut keys: Vec<_> = keys.collect();
        let mut aliases: Vec<_> = keys.iter().map(|(alias, _)| alias.clone()).collect();
        aliases.sort();
        let help = format!("give one of these aliases: {}", aliases.join(", "));
        if let Some(wanted) = &self.alias {
            keys.retain(|(alias, _)| alias.to_lowercase() == wanted.to_lowercase());
        }
        match (keys.pop(), &self.alias) {
            (Some((_, key)), _) if keys.is_empty() => Ok(key),
            (Some(_), _) => Err(self.error("it holds several keys", help)),
            (None, Some(alias)) if !aliases.is_empty() => {
                Err(self.error(format!("it has no key named {alias}"), help))
            }
            (None, _) => Err(self.error(
                "it holds no private key",
                "pass the keystore that signs the app",
            )),
        }
    }

    fn locked(&self, cause: impl fmt::Display) -> Error {
        let cause = format!("the password is wrong, or the file is damaged ({cause})");
        self.error(cause, "check the password with `keytool -list -keystore`")
    }

    fn error(&self, cause: impl Into<String>, help: impl Into<String>) -> Error {
        Error::Keystore {
            path: self.path.clone(),
            cause: cause.into(),
            help: help.into(),
        }
    }
}

/// A certificate that only names its key. Android checks nothing else in it.
struct SelfSigned(Name);

impl BuilderProfile for SelfSigned {
    fn get_issuer(&self, subject: &Name) -> Name {
        subject.clone()
    }

    fn get_subject(&self) -> Name {
        self.0.clone()
    }

    fn build_extensions(
        &self,
        _: SubjectPublicKeyInfoRef<'_>,
        _: SubjectPublicKeyInfoRef<'_>,
        _: &TbsCertificate,
    ) -> x509_cert::builder::Result<Vec<Extension>> {
        Ok(Vec::new())
    }
}

fn user_folder() -> Result<PathBuf> {
    let folder = std::env::var_os("REPRISE_CONFIG").filter(|folder| !folder.is_empty());
    let folder = folder.map(PathBuf::from);
    let folder = folder.or_else(|| Some(dirs::config_dir()?.join("reprise")));
    folder.ok_or(Error::NoConfigFolder)
}

/// The keystore in `folder`, made if it is missing.
fn user_keystore(folder: &Path) -> Result<PathBuf> {
    let path = folder.join(USER_KEYSTORE);
    if !path.exists() {
        let store = generate().map_err(Error::signing)?;
        crate::output::create_once(&path, &store).map_err(Error::write(&path))?;
    }
    Ok(path)
}

/// A new PKCS12 keystore with one key.
fn generate() -> std::result::Result<Vec<u8>, Box<dyn std::error::Error>> {
    const THIRTY_YEARS: Duration = Duration::from_secs(30 * 365 * 24 * 3600);
    let key = rsa::PrivateKey::new(&mut getrandom::SysRng, 2048)?;
    let certificate = CertificateBuilder::new(
        SelfSigned("CN=Reprise".parse()?),
        1u32.into(),
        Validity::from_now(THIRTY_YEARS)?,
        SubjectPublicKeyInfo::from_key(&key.to_public_key())?,
    )?
    .build(&rsa::pkcs1v15::SigningKey::<Sha256>::new(key.clone()))?;
    let chain = PrivateKeyChain::new(
        "reprise",
        p12_keystore::PrivateKey::from_der(key.to_pkcs8_der()?.as_bytes())?,
        [p12_keystore::Certificate::from_der(&certificate.to_der()?)?],
    );
    let mut store = p12_keystore::KeyStore::new();
    store.add_entry("reprise", KeyStoreEntry::PrivateKeyChain(chain));
    // Stretching a public password would only slow every command down.
    let writer = store.writer(USER_PASSWORD).encryption_iterations(1);
    Ok(writer.mac_iterations(1).write()?)
}
