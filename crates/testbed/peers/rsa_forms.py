"""Writes a PKCS#8 key in the other forms in which people get keys."""

import json
import sys
from base64 import b64decode
from datetime import datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

asked = json.load(sys.stdin)
key = serialization.load_der_private_key(b64decode(asked["private"]), None)
plain, locked = serialization.NoEncryption(), serialization.BestAvailableEncryption(b"secret")
short = rsa.generate_private_key(65537, 1024)
name = x509.Name.from_rfc4514_string("CN=Test")
dates = datetime(2020, 1, 1), datetime(2040, 1, 1)
certificate = x509.CertificateBuilder(
    name, name, key.public_key(), int(asked["serial"], 16), *dates
)
forms = {
    "pkcs8": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, plain),
    "pkcs1": key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, plain),
    "locked": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, locked),
    "short": short.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, plain),
    "spki": key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo),
    "public_pkcs1": key.public_key().public_bytes(Encoding.PEM, PublicFormat.PKCS1),
    "certificate": certificate.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM),
}
json.dump({form: pem.decode() for form, pem in forms.items()}, sys.stdout)
