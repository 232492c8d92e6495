"""The site's own certificate authority, which vouches for its broker and nothing else."""

import ipaddress
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from shared.home import Home

# A Raspberry Pi can boot in 1970, and no door may stop on the day that a certificate runs out.
VALID_FROM = datetime(1970, 1, 1, tzinfo=UTC)
VALID_UNTIL = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)

_SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=False, content_commitment=False, key_encipherment=False, data_encipherment=False,
    key_agreement=False, key_cert_sign=True, crl_sign=True, encipher_only=False, decipher_only=False,
)  # fmt: skip


class Certificates(NamedTuple):
    """Each is in PEM format."""

    authority: bytes
    broker: bytes
    broker_key: bytes


def issue_certificates(home: Home, hosts: Iterable[str]) -> Certificates:
    """The authority's key follows from the site's, so join files hold for every certificate issued later."""
    seed = int.from_bytes(home.device_secret("certificate authority")[:31])  # below the curve's order
    authority_key = ec.derive_private_key(seed + 1, ec.SECP256R1())
    broker_key = ec.generate_private_key(ec.SECP256R1())
    authority = f"Facegate site {home.site_name}"

    def signed(subject: str, key: ec.EllipticCurvePrivateKey, *extensions: x509.ExtensionType) -> bytes:
        builder = (
            x509.CertificateBuilder()
            .issuer_name(_named(authority))
            .subject_name(_named(subject))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(VALID_FROM)
            .not_valid_after(VALID_UNTIL)
        )
        key_names = (
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(authority_key.public_key()),
        )
        for extension in (*extensions, *key_names):
            critical = isinstance(extension, x509.BasicConstraints | x509.KeyUsage)
            builder = builder.add_extension(extension, critical)
        return builder.sign(authority_key, SHA256()).public_bytes(Encoding.PEM)

    return Certificates(
        signed(authority, authority_key, x509.BasicConstraints(True, 0), _SIGNS_CERTIFICATES),
        signed(
            "Facegate broker",
            broker_key,
            x509.BasicConstraints(False, None),
            x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]),
            x509.SubjectAlternativeName(map(_host_entry, dict.fromkeys(hosts))),
        ),
        broker_key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
    )


def _named(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _host_entry(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
