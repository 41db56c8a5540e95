"""A text that someone puts forward for a site's file: the site that it makes, and whether it may be saved."""

import re
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path

from teiten.authoring.workbench.limits import adds_hosts, forbidden_edits, forbidden_hosts, new_python
from teiten.authoring.workbench.saving import sites_using
from teiten.config.editing import Edit, text_of_file, with_setting
from teiten.config.file_names import ENDINGS, is_site_name
from teiten.config.folder import SiteFolder
from teiten.config.merging import YOURS, merged
from teiten.config.site import Site
from teiten.config.yaml_file import MAX_BYTES, Location, read_yaml
from teiten.errors import UsageError
from teiten.net.address_policy import AddressPolicy

Visible = Callable[[Collection[str]], set[str]]


class Revision:
    def __init__(
        self, folder: SiteFolder, file: Path, text: str | None, visible: Visible, base: str | None = None
    ) -> None:
        """With no text, it is the file as it stands. The file need not exist.

        `base` is what the file said when the edit began. What others have saved since is merged into the text.
        """
        self.file, self.name, self._folder, self._visible = file, file.stem, folder, visible
        self.saved, self.unreadable = _saved_text(file)
        text = self.saved if text is None else text.lstrip("\ufeff")
        self.is_merged = base is not None and base.splitlines() != self.saved.splitlines()
        text = merged(base or "", text, self.saved) if self.is_merged else text
        # A browser sends its own line endings.
        self.text = re.sub(r"\r\n?|\n", "\r\n" if "\r\n" in self.saved else "\n", text)
        self.edited = _WithFile(folder.path, file, self.text)

    @property
    def edit(self) -> Edit:
        return Edit(self.file, self.saved, self.text)

    def with_text(self, text: str) -> "Revision":
        return Revision(self._folder, self.file, text, self._visible)

    def guarded(self) -> "Revision":
        """As it is saved. A name that is public today can point into the private network tomorrow."""
        if self.site.public_only or self.before.public_only or not adds_hosts(self.before, self.site):
            return self
        return self.with_text(with_setting(self.text, "public_only", "true"))

    def runnable(self) -> Site:
        """The site, if its rules may be tried."""
        if reasons := new_python(self.before, self.site):
            raise UsageError("\n".join(reasons))
        return self.site

    @cached_property
    def site(self) -> Site:
        if len(self.text.encode()) > MAX_BYTES:
            raise Location(self.file, 1).error(f"a site file is at most {MAX_BYTES:,} bytes")
        if YOURS in (lines := self.text.splitlines()):
            said = "someone else has changed these lines too. Keep what is right, and delete the three marks"
            raise Location(self.file, lines.index(YOURS) + 1).error(said)
        self._check_extends()
        return self.edited.load(self.name)

    @cached_property
    def users(self) -> list[str]:
        """The other sites that lie over this file."""
        return [name for name in sites_using(self._folder, [self.file]) if name != self.name]

    def plain_refusals(self) -> list[str]:
        """Those that are quick to find."""
        return forbidden_edits(self.before, self.site)

    def refusals(self, reach: AddressPolicy) -> list[str]:
        if self.users and not self.file.exists():
            return [f"Another site extends {self.file.name}, so choose another name."]
        found = self.plain_refusals() or forbidden_hosts(self.before, self.site, reach)
        for name in () if found else self.users:
            before, after = self._folder.usable(name), self.edited.usable(name)
            if after:
                before = before or self._folder.salvaged(name)
                reasons = forbidden_edits(before, after) or forbidden_hosts(before, after, reach)
            else:
                reasons = ["its file would no longer be valid."] if before else []
            found += [f"For {name}, which extends this file: {reason}" for reason in reasons]
        return found

    @cached_property
    def saved_site(self) -> Site | None:
        """None for a site that is new, or whose file is bad."""
        return self._folder.usable(self.name)

    @cached_property
    def before(self) -> Site:
        """What the site has been granted. It may not be whole enough to run."""
        return self.saved_site or self._folder.salvaged(self.name)

    def _check_extends(self) -> None:
        """Before that file is read, since a mistake in it would be quoted."""
        source, folder = read_yaml(self.file, self.text), self._folder.path
        if (parent := source.values.get("extends")) is None or parent == self._saved_parent():
            return
        file = next((one for one in folder.iterdir() if one.name == parent and one.suffix in ENDINGS), None)
        inside = file and file.resolve().is_relative_to(folder.resolve())
        if not (file and inside and (file.stem[0] == "_" or (is_site_name(file.stem) and self._visible([file.stem])))):
            raise source.place(("extends",)).error(f'extends: "{parent}" is no site file here that you may see')

    def _saved_parent(self) -> object:
        try:
            return read_yaml(self.file, self.saved).values.get("extends")
        except UsageError:
            return None


class _WithFile(SiteFolder):
    def __init__(self, path: Path, file: Path, text: str) -> None:
        super().__init__(path, {file: text})
        self._file = file

    def file(self, name: str) -> Path:
        return self._file if name == self._file.stem else super().file(name)


def _saved_text(file: Path) -> tuple[str, str]:
    """The text, and why it is not the file's true one."""
    try:
        return text_of_file(file), ""
    except FileNotFoundError:
        return "", ""
    except UnicodeDecodeError:
        return file.read_text("utf-8", "replace"), f"{file.name} is not UTF-8, so it cannot be saved here."
    except OSError as error:
        return "", f"{file.name} cannot be read: {error.strerror}."
