"""nginx on loopback. It sends files that are gzipped already, since a real shop's work is not done on our cores."""

import socket
import subprocess

from tests.benchmarks.speed.catalogue import offer
from tests.servers import HOST, Server, free_ports, program

PORTS = 100  # sites on one host and port would wait for each other
SMALL = "<!DOCTYPE html><title>A shop</title>" + offer(1, 1250).replace("$", "USD ").replace("0000001", "$1")
CONFIG = """
daemon off; master_process off; pid nginx.pid;
events {{ worker_connections 1024; }}
http {{
    access_log off; sendfile on; tcp_nopush on; keepalive_requests 10000000;
    default_type text/html; charset utf-8; gzip on; gzip_static always;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server {{
        {listen} root {root}; log_not_found off;
        location ~ ^/small/p/(\\d+)$ {{ return 200 '{small}'; }}
    }}
}}
"""


class Nginx(Server):
    """Each folder in `root` is a shop. The item pages of the one named `small` are made on the spot."""

    def __init__(self, folder):
        super().__init__(folder)
        ports, self.root = free_ports(PORTS), self.folder / "shops"
        self.urls = [f"http://{HOST}:{port}" for port in ports]
        self.port, self.url = ports[0], self.urls[0]
        listen = " ".join(f"listen {HOST}:{port};" for port in ports)
        config = CONFIG.format(listen=listen, root=self.root, small=SMALL)
        (self.folder / "nginx.conf").write_text(config)

    def launch(self, **options):
        return subprocess.Popen(
            [program("nginx", "/usr/sbin"), "-p", ".", "-c", "nginx.conf", "-e", "stderr"], **options
        )

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0
