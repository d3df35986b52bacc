//! libpq's `sslmode` and its files, on rustls.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::pinned;
use super::url::Settings;

/// Goes with a failure of TLS that nobody asked for.
pub(super) const REMEDY: &str = "a database on another machine must prove its name over TLS: add \
    sslrootcert=FILE to the URL, or choose sslmode=verify-ca, require or disable";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone)]
pub(super) struct Tls {
    /// None stands for `verify-full`.
    pub mode: Option<Mode>,
    /// None stands for the system's.
    roots_file: Option<String>,
    certificate_and_key_files: Option<(String, String)>,
}

impl Tls {
    pub fn take_from(settings: &mut Settings) -> Result<Tls, String> {
        let [mode, roots, certificate, key] =
            ["sslmode", "sslrootcert", "sslcert", "sslkey"].map(|key| settings.remove(key));
        let wants_system = roots.as_deref() == Some("system");
        let roots_file = roots.filter(|_| !wants_system);
        let mode = match mode.as_deref() {
            None if !wants_system => None,
            None | Some("verify-full") => Some(Mode::VerifyFull),
            // Anybody can get a certificate from a public authority, though not in any name.
            Some(_) if wants_system => Err("sslrootcert=system needs sslmode=verify-full")?,
            Some("verify-ca" | "require") if roots_file.is_some() => Some(Mode::VerifyCa),
            Some("verify-ca") => Err("sslmode=verify-ca needs sslrootcert=FILE")?,
            Some("require") => Some(Mode::Require),
            Some("prefer") => Some(Mode::Prefer),
            Some("disable") => Some(Mode::Disable),
            Some(_) => Err(
                "sslmode, or PGSSLMODE, must be disable, prefer, require, verify-ca or verify-full",
            )?,
        };
        if certificate.is_some() != key.is_some() {
            return Err(
                "give both sslcert and sslkey (or PGSSLCERT and PGSSLKEY), or neither".to_owned()
            );
        }
        Ok(Tls { mode, roots_file, certificate_and_key_files: certificate.zip(key) })
    }

    /// The ways to connect, in the order to try them.
    pub fn attempts(&self) -> &'static [SslMode] {
        match self.mode {
            Some(Mode::Disable) => &[SslMode::Disable],
            Some(Mode::Prefer) => &[SslMode::Prefer, SslMode::Disable],
            _ => &[SslMode::Require],
        }
    }

    /// It reads the files each time, so that they can be renewed while the node runs.
    pub fn connector(&self) -> Result<MakeRustlsConnect, String> {
        let mode = self.mode.unwrap_or(Mode::VerifyFull);
        let provider = crypto::aws_lc_rs::default_provider();
        let verifies = matches!(mode, Mode::VerifyCa | Mode::VerifyFull);
        let verifier = Verifier {
            roots: verifies.then(|| self.roots()).transpose()?,
            checks_name: mode == Mode::VerifyFull,
            algorithms: provider.signature_verification_algorithms,
        };
        let builder = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &self.certificate_and_key_files {
            Some((certificate, key)) if mode != Mode::Disable => {
                let failed = |error: &dyn std::error::Error| format!("sslkey {key}: {error}");
                let key = PrivateKeyDer::from_pem_file(key).map_err(|error| failed(&error))?;
                let chain = certificates("sslcert", certificate)?;
                builder.with_client_auth_cert(chain, key).map_err(|error| failed(&error))?
            }
            _ => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }

    fn roots(&self) -> Result<Roots, String> {
        let listed = match &self.roots_file {
            Some(file) => certificates("sslrootcert", file)?,
            None => rustls_native_certs::load_native_certs().certs,
        };
        let mut authorities = RootCertStore::empty();
        authorities.add_parsable_certificates(listed.iter().cloned());
        Ok(Roots { listed, authorities })
    }
}

fn certificates(setting: &str, file: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(all) if all.is_empty() => Err(format!("{setting} {file} has no PEM certificate")),
        other => other.map_err(|error| format!("{setting} {file}: {error}")),
    }
}

#[derive(Debug)]
struct Roots {
    listed: Vec<CertificateDer<'static>>,
    authorities: RootCertStore,
}

/// Makes those of rustls's checks that the mode asks for.
#[derive(Debug)]
struct Verifier {
    roots: Option<Roots>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(Roots { listed, authorities: roots }) = &self.roots else {
            return Ok(ServerCertVerified::assertion());
        };
        if listed.iter().any(|root| root[..] == certificate[..]) {
            pinned::verify(certificate, self.checks_name.then_some(name), now)?;
        } else {
            let (parsed, algorithms) = (ParsedCertificate::try_from(certificate)?, self.algorithms);
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, chain, now, algorithms.all)?;
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
