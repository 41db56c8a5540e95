"""The type `date`: a date that can be read in only one way."""

import re
from calendar import isleap
from collections.abc import Iterator
from datetime import date, timedelta

from teiten.errors import UnreadableError
from teiten.extract.text import shortened
from teiten.extract.types.number import plain

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio januari janeiro stycznia styczeń tammikuuta",
    "february februar février fevrier febrero febbraio februari fevereiro lutego luty helmikuuta",
    "march märz maerz mrz mars marzo maart mrt março marca marzec marts maaliskuuta",
    "april avril abril aprile kwietnia kwiecień huhtikuuta",
    "may mai mayo maggio mei maio maja maj toukokuuta",
    "june juni juin junio giugno junho czerwca czerwiec kesäkuuta",
    "july juli juillet julio luglio julho lipca lipiec heinäkuuta",
    "august août aout agosto augustus sierpnia sierpień augusti elokuuta",
    "september septembre septiembre settembre setembro września wrzesień syyskuuta",
    "october oktober octobre octubre ottobre outubro października październik lokakuuta",
    "november novembre noviembre novembro listopada listopad marraskuuta",
    "december dezember décembre decembre diciembre dicembre dezembro grudnia grudzień desember joulukuuta",
)
_MONTHS = [(name, month) for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()]
MONTH = "|".join(sorted({rf"{form}\b" for name, _ in _MONTHS for form in (name, name[:3], name[:4])}))
_ERAS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988, "昭和": 1925, "s": 1925}

_DAY = r"(\d{1,2})(?:st|nd|rd|th|er|º|o|\.)?"
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d{1,2}) ?[-/.月월] ?(\d{1,2})(?!\d)|^(\d{4})(\d\d)(\d\d)$")
_IN_ERA = re.compile(r"(令和|平成|昭和|(?<![a-z])[rhs]) ?(元|\d{1,2}) ?[年./] ?(\d{1,2}) ?[月./] ?(\d{1,2})(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d/])(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4})(?!\d)")
_DAY_NAME = re.compile(rf"(?<!\d){_DAY}[ -]?(?:de |of )?([^\W\d]{{3,12}})\.?,?[ -]?(?:del? )?(\d{{4}})(?!\d)")
_NAME_DAY = re.compile(rf"\b([^\W\d]{{3,12}})\.? {_DAY},? (\d{{4}})(?!\d)")
_SOME_YEAR = re.compile(
    r"(?<!\d)(?:19|20)\d\d(?!\d)|\d ?[年년]|[昨来翌]年|'\d\d\b|\d[./]\d\d?[./]\d|\d [^\W\d]{3,}\.?,? \d\d(?![\d:])"
)
_MONTH_DAY = re.compile(r"(?<!\d)(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]")
_DOTTED = re.compile(r"(?<![\d.])(\d{1,2})\.(\d{1,2})\.(?!\d)")
_SLASHED = re.compile(r"(?<![\d/])(\d{1,2})/(\d{1,2})(?![\d/])(?=(.*[ぁ-ヶ一-龥])?)")
_DAY_MONTH = re.compile(rf"(?<![\d:]){_DAY}[ -]?(?:de |of )?([^\W\d]{{3,12}})")
_MONTH_NAME_DAY = re.compile(rf"\b([^\W\d]{{3,12}})\.? {_DAY}(?![\d:])")
# Other languages' short forms are English words too: "5 ago", "out 3", "set 2".
_BY_NAME = {name[:3]: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()[:2]}
_BY_NAME |= {"sept": 9} | dict(_MONTHS)
_WEEKDAYS = [
    re.compile(rf"\({sign}[)・曜]|{sign}曜|\b{name}\b")
    for sign, name in zip(
        "月火水木金土日",
        ("mon(day)?", "tue(s|sday)?", "wed(nesday)?", "thu(rs|rsday)?", "fri(day)?", "sat(urday)?", "sun(day)?"),
        strict=True,
    )
]


def read_date(text: str, near: date | None = None) -> date:
    """Where it has no year, that which brings it closest to `near`, on the day of the week that it names."""
    folded = " ".join(plain(text).lower().split())
    try:
        dates = {date(*parts) for parts in _readings(folded)}
        if not dates and near and not _SOME_YEAR.search(folded):
            dates = {_closest(month, day, _weekday_in(folded), near) for month, day in _without_year(folded)}
    except ValueError:
        raise UnreadableError(f'"{shortened(text)}" is not a date in the calendar, or not on that weekday') from None
    if not dates:
        raise UnreadableError(f'"{shortened(text)}" holds no date with a day and a month; a year needs four digits')
    if len(dates) > 1:
        both = " or ".join(map(str, sorted(dates)[:2]))
        raise UnreadableError(f'"{shortened(text)}" could be {both}')
    return dates.pop()


def has_year(text: str) -> bool:
    return any(_readings(" ".join(plain(text).lower().split())))


def _without_year(text: str) -> Iterator[tuple[int, int]]:
    for month, day in _MONTH_DAY.findall(text):
        yield int(month), int(day)
    for day, month in _DOTTED.findall(text):
        yield int(month), int(day)
    for first, second, in_japanese in _SLASHED.findall(text):
        ways = [(int(first), int(second))] + [(int(second), int(first))] * (not in_japanese)
        yield from (way for way in ways if way[0] <= 12)
    named = _DAY_MONTH.findall(text) + [(day, name) for name, day in _MONTH_NAME_DAY.findall(text)]
    yield from ((_BY_NAME[name], int(day)) for day, name in named if name in _BY_NAME)


def _weekday_in(text: str) -> int | None:
    named = (day for day, pattern in enumerate(_WEEKDAYS) if pattern.search(text))
    return next(named, None)


def _closest(month: int, day: int, weekday: int | None, near: date) -> date:
    """Raises ValueError if no year has it."""
    years = (year for year in range(near.year - 1, near.year + 2) if (month, day) != (2, 29) or isleap(year))
    fitting = (one for year in years if weekday in (None, (one := date(year, month, day)).weekday()))
    return min(fitting, key=lambda one: abs(one - near))


def read_time(stated: str, shown: str) -> str:
    """Of a <time>: its attribute, unless that is in another zone and the text shows the day before or after."""
    if not (found := re.match(r"(\d{4}-\d\d-\d\d)[T ]\d", stated.strip())):
        return stated.strip()
    try:
        day = date.fromisoformat(found[1])
        near = [day, day + timedelta(1), day - timedelta(1)]
    except (ValueError, OverflowError):
        return stated
    text = re.sub(r"\d\d?:\d\d(?::\d\d)?", "", " ".join(plain(shown).lower().split()))
    whole, figures = set(_readings(text)), {int(figure) for figure in re.findall(r"(?<!\d)\d\d?(?!\d)", text)}
    partly = bool(re.search(rf"\b(?:{MONTH})|\d[/.月]\d", text)) and not whole
    fitting = (one for one in near if (one.year, one.month, one.day) in whole or (partly and one.day in figures))
    return next(fitting, day).isoformat()


def _readings(text: str) -> Iterator[tuple[int, int, int]]:
    for match in _YEAR_FIRST.finditer(text):
        year, month, day = (int(part) for part in match.groups() if part)
        yield year, month, day
    for era, year, month, day in _IN_ERA.findall(text):
        yield _ERAS[era] + (1 if year == "元" else int(year)), int(month), int(day)
    for first, mark, second, year in _YEAR_LAST.findall(text):
        # Only the day-first countries write dots.
        if mark == "." or int(second) <= 12:
            yield int(year), int(second), int(first)
        if mark != "." and int(first) <= 12:
            yield int(year), int(first), int(second)
    named = _DAY_NAME.findall(text) + [(day, name, year) for name, day, year in _NAME_DAY.findall(text)]
    for day, name, year in named:
        # Finnish names are never shortened, and "marraskuuta" would make "Mar" November too.
        months = {month for full, month in _MONTHS if full == name or (full.startswith(name) and "kuu" not in full)}
        for month in months:
            yield int(year), month, int(day)
