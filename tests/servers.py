"""Throw-away servers on free loopback ports. Each is a context manager, and logs into the folder it is given."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import botocore.session
import psycopg
import pytest
import redis
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

HOST = "127.0.0.1"
START_SECONDS = 120


def program(name, *folders):
    """The path of a program. Without it the test is skipped, or under CI fails."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def postgres_program(name):
    # Debian keeps the server's programs off PATH.
    return program(name, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))


def free_ports(count):
    """Ports below the kernel's ephemeral range, so that no client's socket takes one while its server is down."""
    ports = []
    with ExitStack() as held:
        while len(ports) < count:
            port = 10_000 + secrets.randbelow(20_000)
            try:
                held.enter_context(socket.create_server((HOST, port)))
            except OSError:
                continue
            ports.append(port)
    return ports


class Server:
    """One process. It can be stopped, and started again on the same data and port."""

    stop_signal = signal.SIGTERM

    def __init__(self, folder):
        self.folder, self.process = Path(folder), None
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log = self.folder / "server.log"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def launch(self, **options):
        raise NotImplementedError

    def answers(self):
        raise NotImplementedError

    def start(self):
        if self.process:
            return
        with self.log.open("ab") as log:
            self.process = self.launch(cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        deadline = time.monotonic() + START_SECONDS
        while not self.answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                pytest.fail(f"{type(self).__name__} did not start:\n{self.log.read_text(errors='replace')[-4000:]}")
            time.sleep(0.05)

    def stop(self):
        self.end(self.stop_signal)

    def end(self, number):
        if self.process:
            self.process.send_signal(number)
            self.process.wait()
            self.process = None


class S3Server(Server):
    """SeaweedFS. `variables` is all that a client needs in its environment.

    Most writes in the first 15 seconds after a start wait until those are over, so tests do well to share one.
    """

    # It has handed every write to the kernel, and its own shutdown takes many seconds.
    stop_signal = signal.SIGKILL

    def __init__(self, folder):
        super().__init__(folder)
        self.weed = program("weed")
        self.ports = weed_ports()
        self.url = f"http://{HOST}:{self.ports['s3.port']}"
        self.variables = {
            "AWS_ACCESS_KEY_ID": secrets.token_hex(8),
            "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16),
            "AWS_ENDPOINT_URL": self.url,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.client = s3_client(self.variables)

    def launch(self, **options):
        command = [
            *(self.weed, "-logtostderr", "server", "-dir=.", f"-ip={HOST}", f"-ip.bind={HOST}", "-s3"),
            *(f"-s3.ip.bind={HOST}", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
            # Each bucket takes volumes of its own.
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=2000", "-volume.minFreeSpace=0"),
            # A lone master need not wait to be elected.
            *("-master.peers=none", "-master.resumeState=false", "-master.electionTimeout=1s"),
            *(f"-{name}={port}" for name, port in self.ports.items()),
        ]
        one_volume_a_bucket = {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
        return subprocess.Popen(command, env=os.environ | self.variables | one_volume_a_bucket, **options)

    def stop(self):
        super().stop()
        remove_weed_sockets(self.ports)

    def answers(self):
        # It lists buckets some time before it can store anything.
        try:
            if not any(bucket["Name"] == "probe" for bucket in self.client.list_buckets().get("Buckets", [])):
                self.client.create_bucket(Bucket="probe")
            self.client.put_object(Bucket="probe", Key="probe", Body=b"probe")
            return self.client.get_object(Bucket="probe", Key="probe")["Body"].read() == b"probe"
        except (BotoCoreError, ClientError):
            return False

    def new_bucket(self):
        name = f"teiten-{secrets.token_hex(4)}"
        self.client.create_bucket(Bucket=name)
        return f"s3://{name}"


def weed_ports():
    """A free port for each of SeaweedFS's options that takes one."""
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    return dict(zip(names, free_ports(len(names)), strict=True))


def remove_weed_sockets(ports):
    """SeaweedFS puts them in /tmp whatever it is told, named by port."""
    for port in ports.values():
        for file in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
            file.unlink()


def s3_client(variables):
    return botocore.session.get_session().create_client(
        "s3",
        endpoint_url=variables["AWS_ENDPOINT_URL"],
        region_name=variables["AWS_DEFAULT_REGION"],
        aws_access_key_id=variables["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=variables["AWS_SECRET_ACCESS_KEY"],
        config=Config(retries={"total_max_attempts": 1}, proxies={}),
    )


class PostgresServer(Server):
    stop_signal = signal.SIGINT

    def __init__(self, folder):
        super().__init__(folder)
        self.postgres, initdb = postgres_program("postgres"), postgres_program("initdb")
        (self.port,) = free_ports(1)
        self.url = self.url_of("postgres")
        self.data, self.owner = postgres_folder()
        made = [initdb, "-D", self.data, "-U", "teiten", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(made, cwd=self.data, check=True, stdout=subprocess.DEVNULL, **self.owner)

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.data)

    def url_of(self, database):
        return f"postgresql+psycopg://teiten@{HOST}:{self.port}/{database}"

    def launch(self, **options):
        command = [self.postgres, "-D", self.data, "-h", HOST, "-p", str(self.port), "-k", "", "-c", "fsync=off"]
        return subprocess.Popen(command, **options | self.owner | {"cwd": self.data})

    def connect(self):
        return psycopg.connect(host=HOST, port=self.port, user="teiten", dbname="postgres", autocommit=True)

    def answers(self):
        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        name = f"teiten_{secrets.token_hex(4)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url_of(name)

    def crash(self):
        """An immediate shutdown: the next start recovers from the write-ahead log."""
        self.end(signal.SIGQUIT)


def postgres_folder():
    """A new folder for PostgreSQL's data, and the arguments with which `subprocess` runs as its owner.

    PostgreSQL refuses to run as root, and nobody else may enter root's `tmp_path`.
    """
    folder = Path(tempfile.mkdtemp(prefix="teiten-postgres."))
    if os.getuid() != 0:
        return folder, {}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return folder, {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class RedisServer(Server):
    def __init__(self, folder):
        super().__init__(folder)
        self.redis = program("redis-server")
        (self.port,) = free_ports(1)
        self.url = f"redis://{HOST}:{self.port}/0"

    def launch(self, **options):
        return subprocess.Popen([self.redis, "--bind", HOST, "--port", str(self.port), "--save", ""], **options)

    def answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.ConnectionError:
            return False
