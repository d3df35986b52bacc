#!/bin/sh
# Makes NAME.crt and NAME.key for a database machine, in the current folder. The first call also
# makes the authority, ca.crt and ca.key. Run it again to renew a certificate.
set -eu
[ $# -eq 2 ] || { echo "usage: $0 NAME IP_ADDRESS" >&2 && exit 2; }
umask 077

certify() {
    openssl req -x509 -config /dev/null -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 "$@"
}

if [ ! -f ca.crt ]; then
    certify -days 3650 -subj '/CN=onsale databases' -keyout ca.key -out ca.crt \
        -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign
fi

# A node that goes through its own HAProxy knows every database as 127.0.0.1.
certify -days 825 -subj "/CN=$1" -keyout "$1.key" -out "$1.crt" -CA ca.crt -CAkey ca.key \
    -addext "subjectAltName=IP:$2,IP:127.0.0.1,DNS:localhost" \
    -addext extendedKeyUsage=serverAuth,clientAuth
