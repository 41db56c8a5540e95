"""The errors that teiten raises on purpose. Each message says what happened, where, and what to do."""


class TeitenError(Exception):
    """The root. A command that ends with one exits with status 1."""


class UsageError(TeitenError):
    """A wrong argument or setting. A command that ends with one exits with status 2."""


class SiteFileError(UsageError):
    """A site file that cannot be used. The message begins with the file and the line."""


class CrawlError(TeitenError):
    """The site cannot be crawled just now."""


class ArchiveError(TeitenError):
    """The archive cannot be read or written."""


class DamageError(ArchiveError):
    """Something in the archive is missing, or is not as it was written."""


class ColdError(DamageError):
    """A file of the archive is in cold storage, so it cannot be read until it is restored."""


class WarehouseError(TeitenError):
    """The warehouse cannot be read or written."""


class DeadlockError(WarehouseError):
    """The database undid a transaction to let another go on."""


class ParseError(TeitenError):
    """The rules do not read the day's pages. Trying again gives the same answer."""


class SupersededError(ParseError):
    """A parse of the same day, which began later and with other rules, has already stored its result."""


class WorseError(ParseError):
    """Today's rules would take items or values from a loaded day, or make them implausible."""


class NothingArchivedError(TeitenError):
    """A past day with no pages: it is skipped, not failed."""


class BodyError(TeitenError):
    """A response's body cannot be unpacked."""


class CutBodyError(BodyError):
    """The body ends early or is corrupt, so asking again may help."""


class BodyTooLargeError(BodyError):
    """The body is past a size limit."""


class UnreadableError(TeitenError):
    """A rule or a type cannot make a value of what the page holds."""


class RunawayError(UnreadableError):
    """A regex ran out of time, so what it would have found is unknown."""


class MaskedError(UnreadableError):
    """The value, or a part of it, was taken out of the page as a secret."""


class DeliveryError(TeitenError):
    """A message did not reach a channel or an error tracker."""
