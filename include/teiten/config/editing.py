"""Changes a rule in a site file's text, and leaves its comments and layout as they are."""

import fcntl
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path
from typing import Any

import webencodings
from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node

from teiten.config.rule import SOURCES
from teiten.config.settings import Settings
from teiten.errors import TeitenError, UsageError

Flow = Callable[[Any], str]
"""Writes a value as one line of YAML."""


@dataclass(frozen=True)
class Edit:
    """A site file's text before and after a change."""

    file: Path
    before: str
    after: str

    @property
    def diff(self) -> str:
        before, after = (text.splitlines() for text in (self.before, self.after))
        return "\n".join(unified_diff(before, after, f"a/{self.file.name}", f"b/{self.file.name}", n=2, lineterm=""))


def text_of_file(file: Path) -> str:
    """With its own line endings."""
    return webencodings.decode(file.read_bytes(), "utf-8", "strict")[0]


def save(edits: Sequence[Edit]) -> None:
    """Each file is replaced whole, and none is if someone has changed one meanwhile."""
    try:
        for edit in edits:
            if (text_of_file(edit.file) if edit.file.exists() else "") != edit.before:
                raise UsageError(f"{edit.file.name} has been changed meanwhile, so nothing was written.")
        for edit in edits:
            old = edit.file.read_bytes() if edit.file.exists() else b""
            replace_file(edit.file.resolve(), _encoded_like(old, edit.after))
    except OSError as error:
        raise TeitenError(f"Cannot write {error.filename}: {error.strerror}. Apply the diff by hand.") from None


def replace_file(file: Path, data: bytes) -> None:
    """Whole or not at all, since Airflow may read the folder at any moment."""
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}")
    try:
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _encoded_like(old: bytes, text: str) -> bytes:
    """With the byte order mark that the file had."""
    before, encoding = webencodings.decode(old, "utf-8")
    return old.removesuffix(webencodings.encode(before, encoding)) + webencodings.encode(text, encoding)


def with_rule(text: str, path: Sequence[str], source: Mapping[str, Any], dropped: Sequence[str], flow: Flow) -> str:
    """The text with the rule at `path` looking where `source` says, and without its `dropped` keys."""
    for key in dropped:
        if _find(text, (*path, key))[1] == len(path) + 1:
            text = _without(text, _find(text, path)[0], key)
    node, depth = _find(text, path)
    if depth < len(path):
        nested: Any = dict(source)
        for key in reversed(path[depth + 1 :]):
            nested = {key: nested}
        return _with_pair(text, node, f"{flow(path[depth])}: {flow(nested)}")
    if not isinstance(node, MappingNode):
        return _spliced(text, node.start_mark.index, _end(text, node), flow(dict(source)))
    pairs = [f"{key}: {flow(value)}" for key, value in source.items()]
    glue = ", " if node.flow_style else _newline(text) + " " * node.start_mark.column
    if old := next(((key, value) for key, value in node.value if key.value in SOURCES), None):
        return _spliced(text, old[0].start_mark.index, _end(text, old[1]), glue.join(pairs))
    return _with_pair(text, node, glue.join(pairs))


def with_setting(text: str, key: str, value: str) -> str:
    """The text with this key at its top level."""
    node, found = _find(text, [key])
    if found:
        return _spliced(text, node.start_mark.index, _end(text, node), value)
    return _with_pair(text, node, f"{key}: {value}")


def _find(text: str, path: Sequence[str]) -> tuple[Node, int]:
    """The deepest node along the path, and how deep that is."""
    # Tabs become spaces, one for one, so that positions stay true.
    node = YAML(typ="safe", pure=True).compose(text.replace("\t", " ").replace("\u3000", " "))
    for depth, name in enumerate(path):
        pairs = node.value if isinstance(node, MappingNode) else ()
        if (inner := next((value for key, value in pairs if key.value == name), None)) is None:
            return node, depth
        node = inner
    return node, len(path)


def _end(text: str, node: Node) -> int:
    """A block's own end lies past the comments that follow it."""
    if isinstance(node.value, list) and not getattr(node, "flow_style", None):
        return _end(text, node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])
    return len(text[: node.end_mark.index].rstrip())


def _spliced(text: str, start: int, end: int, new: str) -> str:
    """Comments within the part that is replaced move to the lines above it."""
    line_start = text.rfind("\n", 0, start) + 1
    indent = re.match(" *", text[line_start:])[0]  # type: ignore[index]
    unquoted = re.sub(r"""(?<![\w)\]=])("[^"\n]*"|'[^'\n]*')""", "", text[start:end])
    comments = re.findall(r"(?:^|\s)(#[^\r\n]*)(?=\r?\n)", unquoted)
    above = "".join(f"{indent}{comment}{_newline(text)}" for comment in comments)
    return text[:line_start] + above + text[line_start:start] + new + text[end:]


def _without(text: str, mapping: Node, name: str) -> str:
    at = next(n for n, (key, _) in enumerate(mapping.value) if key.value == name)
    key, value = mapping.value[at]
    if getattr(mapping, "flow_style", None) and at:
        return text[: _end(text, mapping.value[at - 1][1])] + text[_end(text, value) :]
    if getattr(mapping, "flow_style", None):
        return text[: key.start_mark.index] + text[_end(text, value) :].lstrip(" ,")
    head, tail = text[: key.start_mark.index], text[_end(text, value) :].lstrip(" ")
    return head + tail if tail.startswith("#") else head.rstrip(" ") + tail.partition("\n")[2]


def _with_pair(text: str, mapping: Node, pair: str) -> str:
    if getattr(mapping, "flow_style", None):
        at = text.index("{", mapping.start_mark.index) + 1
        return f"{text[:at]}{pair}{', ' * bool(mapping.value)}{text[at:]}"
    end = _end(text, mapping)
    at = end + len(re.match(r"[^\r\n]*", text[end:])[0])  # type: ignore[index]
    return f"{text[:at]}{_newline(text)}{' ' * mapping.start_mark.column}{pair}{text[at:]}"


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def why_read_only(settings: Settings, files: Sequence[Path]) -> str:
    """Empty if they can all be written."""
    if settings.sites_read_only:
        return "Site files are read-only in this deployment."
    if settings.sites_in_a_checkout:
        return "The site files are in a checkout that Airflow replaces, so a save would not last."
    for file in files:
        real = file.resolve()
        if not real.is_relative_to(settings.sites.resolve()):
            return f"{file.name} is a link to a file outside the folder of site files."
        if not _is_writable(real.parent):
            return "The folder of site files is read-only."
        if real.exists() and not _is_writable(real):
            return f"{file.name} is read-only."
    return ""


def _is_writable(path: Path) -> bool:
    """The mode counts too, since root may write anything."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


@contextmanager
def write_lock(folder: Path) -> Iterator[None]:
    """Between comparing a file and replacing it, nobody else may save, in any process."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS cannot lock a folder; the file is still compared just before it is replaced
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
