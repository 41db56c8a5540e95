"""A copy of what docker-compose.yaml needs from a checkout, read by the real `docker-compose`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.servers import program

CHECKOUT = Path(__file__).parents[2]


class Project:
    def __init__(self, folder):
        self.folder, self.sites = folder, folder / "include" / "sites"
        self.sites.mkdir(parents=True)
        for name in ("docker-compose.yaml", "Dockerfile", "Makefile", "include/sites/_defaults.yaml"):
            shutil.copy(CHECKOUT / name, folder / name)

    def run(self, *command, **variables):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder)} | variables
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def make_secrets(self):
        self.run(program("make"), "secrets").check_returncode()
        return dict(line.split("=", 1) for line in (self.folder / ".env").read_text().splitlines())

    def compose(self, *arguments, **variables):
        return self.run(program("docker-compose"), *arguments, **variables)

    def override(self, environments):
        """Adds to services' environments, the way that a user would."""
        services = {name: {"environment": environment} for name, environment in environments.items()}
        (self.folder / "docker-compose.override.yaml").write_text(json.dumps({"services": services}))

    def config(self, **variables):
        """The file with every profile, and with its variables and defaults filled in."""
        done = self.compose("--profile", "*", "config", "--format", "json", **variables)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        return json.loads(done.stdout.replace("$$", "$"))
