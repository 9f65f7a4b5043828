//! The v1 (JAR) signature, which is the only one that devices below API 24 read.

use base64::prelude::{BASE64_STANDARD, Engine};
use cms::cert::{CertificateChoices, IssuerAndSerialNumber};
use cms::content_info::{CmsVersion, ContentInfo};
use cms::signed_data::{EncapsulatedContentInfo, SignedData, SignerIdentifier, SignerInfo};
use sha2::{Digest, Sha256};
use x509_cert::der::asn1::{ObjectIdentifier, OctetString};
use x509_cert::der::{self, Any, Encode};
use x509_cert::spki::AlgorithmIdentifierOwned;

use super::{Error, Key, Result};

const DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.1");
const SIGNED_DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.2");
const RSA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1");
const SHA256: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.1");

/// Whether an entry belongs to an earlier signature, which any change invalidates.
pub(super) fn is_signature(name: &str) -> bool {
    let Some(file) = name.strip_prefix("META-INF/") else {
        return name == "stamp-cert-sha256";
    };
    let file = file.to_ascii_uppercase();
    let endings = [".SF", ".RSA", ".DSA", ".EC"];
    !file.contains('/')
        && (file == "MANIFEST.MF"
            || file.starts_with("SIG-")
            || endings.iter().any(|ending| file.ends_with(ending)))
}

/// The three entries that sign files with these names and SHA-256 digests.
pub(super) fn entries(
    digests: &[(String, [u8; 32])],
    key: &Key,
) -> Result<[(&'static str, Vec<u8>); 3]> {
    let mut manifest = b"Manifest-Version: 1.0\r\nCreated-By: Reprise\r\n\r\n".to_vec();
    let mut sections = Vec::new();
    for (name, digest) in digests {
        let listed = section(name, digest);
        sections.extend(section(name, &Sha256::digest(&listed)));
        manifest.extend(listed);
    }
    // The last header stops an attacker from stripping the v2 signature.
    let mut signed = b"Signature-Version: 1.0\r\nCreated-By: Reprise\r\n".to_vec();
    let whole = BASE64_STANDARD.encode(Sha256::digest(&manifest));
    header(&mut signed, "SHA-256-Digest-Manifest", &whole);
    signed.extend(b"X-Android-APK-Signed: 2\r\n\r\n");
    signed.extend(sections);
    let block = pkcs7(key.sign(&signed)?, key).map_err(Error::signing)?;
    Ok([
        ("META-INF/MANIFEST.MF", manifest),
        ("META-INF/REPRISE.SF", signed),
        ("META-INF/REPRISE.RSA", block),
    ])
}

fn section(name: &str, digest: &[u8]) -> Vec<u8> {
    let mut section = Vec::new();
    header(&mut section, "Name", name);
    header(
        &mut section,
        "SHA-256-Digest",
        &BASE64_STANDARD.encode(digest),
    );
    section.extend(b"\r\n");
    section
}

/// Writes a header in lines of at most 72 bytes, each continuation starting with a space.
fn header(out: &mut Vec<u8>, name: &str, value: &str) {
    let line = format!("{name}: {value}");
    let (first, rest) = line.as_bytes().split_at(line.len().min(70));
    out.extend(first);
    for part in rest.chunks(69) {
        out.extend(b"\r\n ");
        out.extend(part);
    }
    out.extend(b"\r\n");
}

fn pkcs7(signature: Vec<u8>, key: &Key) -> der::Result<Vec<u8>> {
    let algorithm = |oid| AlgorithmIdentifierOwned {
        oid,
        parameters: Some(Any::null()),
    };
    let subject = key.certificate.tbs_certificate();
    let signer = SignerInfo {
        version: CmsVersion::V1,
        sid: SignerIdentifier::IssuerAndSerialNumber(IssuerAndSerialNumber {
            issuer: subject.issuer().clone(),
            serial_number: subject.serial_number().clone(),
        }),
        digest_alg: algorithm(SHA256),
        signed_attrs: None,
        signature_algorithm: algorithm(RSA),
        signature: OctetString::new(signature)?,
        unsigned_attrs: None,
    };
    let certificate = CertificateChoices::Certificate(key.certificate.clone());
    let signed = SignedData {
        version: CmsVersion::V1,
        digest_algorithms: vec![algorithm(SHA256)].try_into()?,
        encap_content_info: EncapsulatedContentInfo {
            econtent_type: DATA,
            econtent: None,
        },
        certificates: Some(vec![certificate].try_into()?),
        crls: None,
        signer_infos: cms::signed_data::SignerInfos(vec![signer].try_into()?),
    };
    let content = ContentInfo {
        content_type: SIGNED_DATA,
        content: Any::encode_from(&signed)?,
    };
    content.to_der()
}
