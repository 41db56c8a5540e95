"""nginx in front of Airflow, with TLS and a path prefix, set up as docs/how-to/deploying.md says."""

import socket
import subprocess

import trustme

from tests.servers import HOST, Server, free_ports, program

PREFIX = "/shops"
CONFIG = """
daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server {{
        listen {host}:{port} ssl; ssl_certificate tls.pem; ssl_certificate_key tls.pem;
        location {prefix}/ {{
            proxy_pass http://{host}:{behind};
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
    }}
}}
"""


class Proxy(Server):
    """Nothing trusts its certificate, so Airflow cannot reach itself through it."""

    def __init__(self, folder):
        super().__init__(folder)
        self.nginx, (self.port, self.behind) = program("nginx", "/usr/sbin"), free_ports(2)
        self.url = f"https://{HOST}:{self.port}{PREFIX}"
        trustme.CA().issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(self.folder / "tls.pem")
        config = CONFIG.format(host=HOST, port=self.port, behind=self.behind, prefix=PREFIX)
        (self.folder / "nginx.conf").write_text(config)

    def launch(self, **options):
        return subprocess.Popen([self.nginx, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"], **options)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0
