"""An RTSP camera on loopback: MediaMTX, fed by FFmpeg with a clip that repeats."""

import subprocess
from contextlib import contextmanager

import trustme

from tests.support.sites import free_port, is_listening, wait_for

PASSWORD = "hunter2"
MEDIAMTX = """
logLevel: error
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtspEncryption: optional
rtspsAddress: 127.0.0.1:{tls_port}
rtspServerKey: camera.pem
rtspServerCert: camera.pem
rtmp: no
hls: no
webrtc: no
srt: no
authInternalUsers:
- user: admin
  pass: {password}
  permissions: [action: publish, action: read]
paths:
  door:
"""


def url(port):
    return f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}/door"


@contextmanager
def killed_after(line, **options):
    with subprocess.Popen(line, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def camera(program, folder, port, clip, tls_port=None):
    """It has a new certificate each time, from its maker's own authority."""
    trustme.CA().issue_cert("camera.local").private_key_and_cert_chain_pem.write_to_path(
        folder / "camera.pem"
    )
    (folder / "mediamtx.yml").write_text(
        MEDIAMTX.format(port=port, tls_port=tls_port or free_port(), password=PASSWORD)
    )
    with killed_after([program("mediamtx"), "mediamtx.yml"], cwd=folder) as server:
        wait_for(lambda: is_listening(port))
        feeding = ["-re", "-stream_loop", "-1", "-i", clip, "-c", "copy"]
        feeding += ["-f", "rtsp", "-rtsp_transport", "tcp", url(port)]
        with killed_after([program("ffmpeg"), *feeding]):
            yield server
