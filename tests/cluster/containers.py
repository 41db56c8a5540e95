"""A service of docker-compose.yaml as a plain process, with a folder and a loopback address of its own."""

import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.cluster.project import CHECKOUT
from tests.servers import postgres_folder, postgres_program, program, remove_weed_sockets, weed_ports

S3_PORT = 8333


class Network:
    """Services keep their ports, each on a loopback address of its own.

    SeaweedFS also listens on 127.0.0.1 and names sockets in /tmp by port, so it alone needs free ones.
    """

    def __init__(self):
        self.hosts, self.weed_ports = {}, weed_ports()
        prefix = f"127.{1 + secrets.randbelow(250)}.{secrets.randbelow(250)}"
        self._addresses = (f"{prefix}.{number}" for number in range(1, 255))

    def join(self, name):
        self.hosts[name] = next(self._addresses)
        return self.hosts[name]


class Container:
    """Runs the service's own command in its own environment. Only hosts, ports and paths are rewritten."""

    def __init__(self, config, name, folder, network):
        self.config, self.name, self.service = config, name, config["services"][name]
        self.folder, self.address, self.network = folder, network.join(name), network
        self.log, self.process, self.owner = folder / "output.log", None, {}
        (folder / "tmp").mkdir(parents=True)

    def rewrite(self, text):
        text = re.sub(r"(?<![\w/])(?=/opt/teiten\b|/data\b)", str(self.folder), text)
        text = re.sub(r"\b(127\.0\.0\.1|0\.0\.0\.0)\b", self.address, text)
        text = re.sub(rf"(?<=[:=]){S3_PORT}\b", str(self.network.weed_ports["s3.port"]), text)
        return re.sub(r"(?<=[@/])[a-z0-9-]+(?=:\d)", lambda host: self.network.hosts.get(host[0], host[0]), text)

    def environment(self):
        base = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(self.folder),
            "TMPDIR": str(self.folder / "tmp"),
            "HOSTNAME": self.address,
            "LANG": "C.UTF-8",
        }
        return base | {name: self.rewrite(value) for name, value in self.service.get("environment", {}).items()}

    def command(self):
        return [self.rewrite(word) for word in [*(self.service.get("entrypoint") or []), *self.service["command"]]]

    def options(self):
        return {"env": self.environment(), "cwd": self.folder, "stdin": subprocess.DEVNULL}

    def create(self):
        """No volume is shared. A read-only folder is a copy, as it would be on another machine."""
        for volume in self.service.get("volumes", []):
            target = self.folder / volume["target"].lstrip("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            if volume["type"] == "volume":
                target.mkdir()
            elif volume.get("read_only"):
                shutil.copytree(volume["source"], target)
            else:
                target.symlink_to(volume["source"])

    def start(self):
        self.create()
        with self.log.open("ab") as log:
            self.process = psutil.Popen(self.command(), stdout=log, stderr=log, **self.options() | self.owner)

    def run(self, *command, **variables):
        options = self.options()
        options["env"] |= variables
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    def healthy(self):
        assert self.process.poll() is None, f"{self.name} ended:\n{self.output()}"
        kind, *words = map(self.rewrite, self.service["healthcheck"]["test"])
        return self.run(*(["sh", "-c"] if kind == "CMD-SHELL" else []), *words).returncode == 0

    def completed(self):
        assert self.process.poll() in (None, 0), f"{self.name} failed:\n{self.output()}"
        return self.process.poll() == 0

    def output(self):
        return self.log.read_text(errors="replace")[-6000:]

    def processes(self):
        if not self.process or self.process.poll() is not None:
            return []
        return [self.process, *self.process.children(recursive=True)]

    def remove(self):
        # Stopped first, so that no parent replaces a child that is killed.
        for end in (psutil.Process.suspend, psutil.Process.kill):
            for process in self.processes():
                with suppress(psutil.NoSuchProcess):
                    end(process)
        if self.process:
            self.process.wait()


class Teiten(Container):
    """The Dockerfile's image. The installed teiten stands in for its `pip install`."""

    def create(self):
        super().create()
        for name in ("dags", "plugins"):
            shutil.copytree(CHECKOUT / name, self.folder / "opt/teiten" / name)

    def command(self):
        words = super().command()
        # The one host that is named outside a URL.
        return [self.address if word == self.name == "demo-shops" else word for word in words]

    def environment(self):
        paths = [Path(__file__).with_name("container"), CHECKOUT / "include"]
        return super().environment() | {"PYTHONPATH": os.pathsep.join(map(str, paths))}


class Postgres(Container):
    """Does what the image's entry point does on an empty volume."""

    data = None

    def create(self):
        self.data, self.owner = postgres_folder()
        cluster, password = self.data / "cluster", self.data / "password"
        password.write_text(self.service["environment"]["POSTGRES_PASSWORD"])
        password.chmod(0o644)
        initdb = ["initdb", "-U", "postgres", "-A", "scram-sha-256", "--pwfile", password, "--no-sync", cluster]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self.options() | self.owner)
        scripts = "".join(self.config["configs"][one["source"]]["content"] for one in self.service["configs"])
        alone = ["postgres", "--single", "-D", cluster, "-c", "exit_on_error=on", "postgres"]
        options = self.options() | self.owner | {"stdin": None, "capture_output": True}
        subprocess.run(alone, input=scripts, text=True, check=True, **options)

    def command(self):
        return [*super().command(), "-D", self.data / "cluster", "-h", self.address, "-k", ""]

    def options(self):
        environment = self.environment()
        environment["PATH"] = os.pathsep.join([str(Path(postgres_program("initdb")).parent), environment["PATH"]])
        return super().options() | {"env": environment, "cwd": self.data}

    def remove(self):
        if self.process and self.process.poll() is None:
            # Killed, it would leave its shared memory behind.
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
        if self.data:
            shutil.rmtree(self.data)


class Redis(Container):
    def create(self):
        program("redis-server")
        super().create()


class Seaweed(Container):
    def command(self):
        program("weed")
        sockets = ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
        inner = [f"-{name}={port}" for name, port in self.network.weed_ports.items() if name != "s3.port"]
        return [*super().command(), *sockets, *inner]

    def remove(self):
        super().remove()
        remove_weed_sockets(self.network.weed_ports)


def container_class(service):
    if service["image"] == "teiten-airflow":
        return Teiten
    return {"postgres": Postgres, "redis": Redis, "chrislusf/seaweedfs": Seaweed}[service["image"].partition(":")[0]]
