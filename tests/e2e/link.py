"""A network link on loopback that a test can cut."""

import socket
import threading
from contextlib import suppress


class Link:
    """Forwards `address` to `target`, a HOST:PORT or the path of a socket.

    While it is cut nothing passes, not even a hang-up, and that comes once it is mended.
    """

    def __init__(self, target):
        self.target = str(target)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.whole = threading.Event()
        self.whole.set()
        self.marker = None
        self.loses_replies = False
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.mend()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def cut(self):
        self.whole.clear()

    def cut_at(self, marker):
        """Cuts it in the middle of what is sent, just before these bytes."""
        self.marker = marker

    def is_cut(self):
        return not self.whole.is_set()

    def mend(self):
        self.marker = None
        self.whole.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                threading.Thread(target=self._serve, args=[near], daemon=True).start()

    def _serve(self, near):
        self.whole.wait()
        with near, suppress(OSError), self._connect() as far:
            near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = threading.Thread(target=self._forward, args=[far, near, True], daemon=True)
            back.start()
            self._forward(near, far)
            back.join()

    def _connect(self):
        if self.target.startswith("/"):
            far = socket.socket(socket.AF_UNIX)
            far.connect(self.target)
            return far
        host, port = self.target.split(":")
        far = socket.create_connection((host, int(port)))
        far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return far

    def _forward(self, source, sink, replies=False):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if replies and self.loses_replies:
                    continue
                if (marker := self.marker) and marker in data:
                    sink.sendall(data[: data.index(marker)])
                    data = data[data.index(marker) :]
                    self.cut()
                self.whole.wait()
                sink.sendall(data)
        self.whole.wait()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
