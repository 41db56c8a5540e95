"""`docker compose up` without Docker: every service and replica, started in the order that the file gives."""

import sys

import pytest

from tests.airflow.running import Api, wait_for
from tests.cluster.containers import Network, container_class
from tests.servers import program


class Cluster:
    def __init__(self, config, folder):
        if sys.platform != "linux":
            pytest.skip("only Linux has a loopback address for each container")
        program("wget")
        self.services, self._met, network = config["services"], set(), Network()
        self.containers = {
            name: [
                container_class(service)(config, name, folder / f"{name}-{replica + 1}", network)
                for replica in range(service.get("deploy", {}).get("replicas", 1))
            ]
            for name, service in self.services.items()
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for container in self.all():
            container.remove()

    def __getitem__(self, name):
        (only,) = self.containers[name]
        return only

    def all(self):
        return [container for replicas in self.containers.values() for container in replicas]

    def up(self, *names):
        """By default, the services that are in no profile."""
        for name in names or [name for name, service in self.services.items() if "profiles" not in service]:
            if not self.containers[name][0].process:
                self._start(name)

    def _start(self, name):
        needs = self.services[name].get("depends_on", {})
        for other in needs:
            self.up(other)
        for other, need in needs.items():
            self.wait(other, need["condition"])
        for container in self.containers[name]:
            container.start()

    def wait(self, name, condition="service_healthy"):
        if (name, condition) not in self._met:
            for one in self.containers[name]:
                check = {"service_healthy": one.healthy, "service_completed_successfully": one.completed}[condition]
                wait_for(check, f"{name}: {condition}", seconds=600)
            self._met.add((name, condition))

    def sign_in(self, user, password):
        api = Api()
        api.log_in(self["api-server"].environment()["AIRFLOW__API__BASE_URL"], user, password)
        return api
