import re

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from teiten.cli.main import app


def commands_in(group, above=()):
    for name, command in getattr(group, "commands", {}).items():
        yield " ".join((*above, name))
        yield from commands_in(command, (*above, name))


@pytest.mark.parametrize("command", list(commands_in(get_command(app))))
def test_help_has_an_example_of_the_command(command):
    shown = CliRunner().invoke(app, [*command.split(), "--help"])
    assert shown.exit_code == 0
    assert re.search(rf"Examples?:\s+teiten {command}\s", shown.output), shown.output
    assert not re.search(r"<(list|str|int|path|file)\b", shown.output)
