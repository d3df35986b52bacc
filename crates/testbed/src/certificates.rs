use crate::process::run;
use crate::scratch::Scratch;

const NEW_CERTIFICATE: &str = "req -x509 -config /dev/null -days 30 -nodes \
                               -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";

/// Makes `ca.crt`, and signs `server.crt` and `server.key` for 127.0.0.1 and localhost.
pub fn issue(scratch: &Scratch) {
    for details in [
        "-subj /CN=testbed -keyout ca.key -out ca.crt -addext basicConstraints=critical,CA:TRUE \
         -addext keyUsage=critical,keyCertSign",
        "-subj /CN=localhost -keyout server.key -out server.crt -CA ca.crt -CAkey ca.key \
         -addext subjectAltName=IP:127.0.0.1,DNS:localhost \
         -addext extendedKeyUsage=serverAuth,clientAuth",
    ] {
        let arguments = NEW_CERTIFICATE.split(' ').chain(details.split(' '));
        run(scratch.command("openssl").args(arguments));
    }
}
