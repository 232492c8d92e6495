"""A TCP link on loopback that can be cut."""

import contextlib
import socket
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer


class NetworkLink(ThreadingTCPServer):
    """Leads to a port. As with a pulled cable, a cut closes nothing, and what was sent arrives after it."""

    daemon_threads = True

    def __init__(self, to_port):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.port, self.to_port, self.whole = self.server_address[1], to_port, threading.Event()
        self.whole.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.whole.set()
        self.shutdown()
        self.server_close()

    @contextlib.contextmanager
    def cut(self):
        self.whole.clear()
        try:
            yield
        finally:
            self.whole.set()


class _Connection(BaseRequestHandler):
    def handle(self):
        self.server.whole.wait()
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.to_port)) as far,
        ):
            back = threading.Thread(target=self._carry, args=[far, self.request], daemon=True)
            back.start()
            self._carry(self.request, far)
            back.join()

    def _carry(self, source, sink):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(65536)) and self.server.whole.wait():
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
