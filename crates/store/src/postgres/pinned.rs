//! A server certificate that is itself in `sslrootcert`, as a self-signed one is. It needs no
//! issuer, and rustls would refuse the kind that `openssl req -x509` makes.

use rustls::client::verify_server_name;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, Error};
use x509_cert::der::Decode;
use x509_cert::der::asn1::ObjectIdentifier;
use x509_cert::{Certificate, TbsCertificate};

const COMMON_NAME: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.5.4.3");
const ALTERNATIVE_NAMES: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.5.29.17");

/// Checks its dates, and that it is for `name` if there is one.
pub(super) fn verify(
    certificate: &CertificateDer,
    name: Option<&ServerName>,
    now: UnixTime,
) -> Result<(), Error> {
    let parsed = Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?;
    let content = parsed.tbs_certificate;
    if now.as_secs() < content.validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    } else if now.as_secs() > content.validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    match name.filter(|name| !has_only_common_name(&content, name)) {
        Some(name) => verify_server_name(&ParsedCertificate::try_from(certificate)?, name),
        None => Ok(()),
    }
}

/// As in libpq, the common name counts where there are no alternative names.
fn has_only_common_name(content: &TbsCertificate, name: &ServerName) -> bool {
    let mut subject = content.subject.0.iter().flat_map(|part| part.0.iter());
    let common = subject.find(|attribute| attribute.oid == COMMON_NAME);
    content.extensions.iter().flatten().all(|extension| extension.extn_id != ALTERNATIVE_NAMES)
        && common.is_some_and(|it| it.value.value().eq_ignore_ascii_case(name.to_str().as_bytes()))
}
