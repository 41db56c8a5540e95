"""An S3 server that can be taken away, and a disk that can be filled."""

import resource
import selectors
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress

from tests.servers import HOST


class Relay:
    """Stands before a server. While it is `away`, it cuts every connection, the ones under way included."""

    def __init__(self, port):
        self._port, self._listener, self.away = port, socket.create_server((HOST, 0)), False
        self.url = f"http://{HOST}:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=(self._listener.accept()[0],), daemon=True).start()

    def _carry(self, client):
        with suppress(OSError), client, socket.create_connection((HOST, self._port)) as server:
            ends = selectors.PollSelector()
            for one, other in ((client, server), (server, client)):
                one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                ends.register(one, selectors.EVENT_READ, other)
            while True:
                for end, _ in ends.select():
                    if not (data := end.fileobj.recv(1 << 16)) or self.away:
                        return
                    end.data.sendall(data)


class Disk:
    """A small file system of its own. Where mounting is not allowed, a limit on file sizes stands in for a full one."""

    def __init__(self, folder, mounted):
        self.folder, self.mounted = folder, mounted

    def fill(self, process, spare):
        if not self.mounted:
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (spare, spare))
            return
        with (self.folder / "ballast").open("wb", buffering=0) as ballast:
            with suppress(OSError):  # the step's other threads may be writing too, so the room is not known
                while True:
                    ballast.write(bytes(1 << 20))
            ballast.truncate(max(0, ballast.tell() - spare))

    def free(self):
        (self.folder / "ballast").unlink(missing_ok=True)


@contextmanager
def small_disk(folder):
    folder.mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder], capture_output=True)
    try:
        yield Disk(folder, mounted.returncode == 0)
    finally:
        if mounted.returncode == 0:
            subprocess.run(["umount", "--lazy", folder], check=True)
