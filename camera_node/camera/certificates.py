"""Tells FFmpeg which certificate to expect from a camera."""

from pathlib import Path

import certifi
from cryptography import x509


def tls_options(pinned: Path) -> dict[str, str]:
    """Makes FFmpeg trust the certificate in the file, or the public authorities if the file is empty."""
    if not (content := pinned.read_bytes()):
        return {"tls_verify": "1", "ca_file": certifi.where()}
    # FFmpeg always checks a name, and a camera's own certificate seldom names its address.
    return {"tls_verify": "1", "ca_file": str(pinned), "verifyhost": _name_in(content)}


def _name_in(content: bytes) -> str:
    certificate = x509.load_pem_x509_certificate(content)
    names = [
        str(name.value)
        for extension in certificate.extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value
        if isinstance(name, x509.DNSName | x509.IPAddress)
    ]
    names += [str(name.value) for name in certificate.subject.get_attributes_for_oid(x509.OID_COMMON_NAME)]
    return names[0].replace("*", "camera") if names else "camera"
