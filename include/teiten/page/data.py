"""The JSON that a reply is, or that a page's scripts hold."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any
from urllib.parse import unquote

from lxml import etree

from teiten.page.frameworks import streamed_props, unflattened
from teiten.page.markup import Element

# Guards against script inclusion, and JSONP's callback.
_WRAPPING = re.compile(r"\s*(?:\)\]\}',?|for ?\(;;\);|while ?\(1\);|(?:/\*\*/ ?)?[\w$.]{1,100}\()?\s*(?=[\[{])")
_IN_ATTRIBUTES = etree.XPath("//@*[starts-with(normalize-space(substring(., 1, 40)), '{') or starts-with(., '[')]")
_ASSIGNMENTS, _TOKENS = 20_000, 300_000
_DECODER = json.JSONDecoder(strict=False)

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_BLOCK_GAP = re.compile(rf"(?:[\s;,\ufeff]|(?://\s*)?(?:<!\[CDATA\[|<!--)|\]\]>|-->|{_COMMENT})*+", re.S)
_ASSIGNED = re.compile(
    r"(?:=|\.push\()\s{0,80}+(?:(?=\{\s{0,200}+[\"'\w$/]|\[\s{0,200}+[\[{\"'\d])"
    r"|(JSON\.parse\(\s*+(decodeURIComponent\(\s*+)?)(?=[\"'`]))"
)
# A name is matched backwards from its "=", since searching forwards would try every word of a script.
_NAME_REVERSED = re.compile(r"\s*(?:\][\"']([\w$-]+)[\"']\[|([\w$]+))")
_QUOTED = re.compile(_STRING, re.S)
_TOKEN = re.compile(rf"(?:\s|{_COMMENT})*+(?:({_STRING})|([\[\]{{}}:,])|(void 0|[\w$.!+-]+))?", re.S)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?", re.A)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": ""}
_WORDS = {"true": "true", "!0": "true", "false": "false", "!1": "false"}
_INNER_QUOTES = re.compile(r'(:\s{0,9}")((?:[^"\\\n]++|\\.|"(?!\s*+(?:,\s*+"|[}\]])))*+)')


def whole_json(text: str) -> list[Any]:
    """The document, or nothing if the text is not one."""
    if not (start := _WRAPPING.match(text)):
        return []
    try:
        return [_DECODER.raw_decode(text, start.end())[0]]
    except (ValueError, RecursionError):
        return []


def json_lines(text: str, content_type: str) -> tuple[list[Any], str]:
    """The documents of JSON Lines, and the first line that is none. Any other text gives neither."""
    first, _, rest = text.strip().partition("\n")
    if not (re.search("ndjson|jsonl|json-lines", content_type) or (_WRAPPING.match(rest) and whole_json(first))):
        return [], ""
    documents = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            documents += [_DECODER.decode(line)] if line.strip() else []
        except (ValueError, RecursionError):
            return [], f"line {number:,} of the JSON Lines is cut short, or is not JSON"
    return documents, ""


def json_fault(text: str, content_type: str) -> str:
    """Why a reply that is meant as JSON is not valid; nothing if it is valid, or is an HTML page."""
    body = text.strip()
    bare = not re.search(r"<(?:!doctype|html|head|body|script)", body[:2000], re.I)
    if not ("json" in content_type.lower() or body[:1] in ("", "{", "[") or (bare and '{"' in body)):
        return ""
    try:
        _DECODER.decode(body)
    except (ValueError, RecursionError) as error:
        return f'the reply is not valid JSON ({error}); it begins "{" ".join(body[:40].split())}"'
    return ""


def embedded_json(tree: Element) -> tuple[list[Any], str]:
    """In page order, and the limit that ended the reading if one did.

    A document with a name or an id is followed by itself under that name.
    """
    reader, documents, streamed = _LiteralReader(), list[Any](), list[str]()
    for script in tree.iter("script"):
        kind, text = script.get("type", "").lower(), script.text or ""
        named = [(script.get("id", ""), document) for document in reader.block(text)] if kind else []
        if named and (script.get("id") == "__NUXT_DATA__" or script.get("data-nuxt-data") is not None):
            named.insert(0, (named[0][0], unflattened(named[0][1])))
        for name, document in named or reader.assignments(text):
            documents += [document, {name: document}] if name else [document]
            if name == "__next_f" and isinstance(document, list) and document[:1] == [1]:
                streamed += [part for part in document[1:2] if isinstance(part, str)]
    return documents + streamed_props("".join(streamed)), reader.limit


def attribute_json(tree: Element) -> list[Any]:
    """Each document is followed by itself under its attribute's name."""
    found = ((str(value.attrname), document) for value in _IN_ATTRIBUTES(tree) for document in whole_json(value))
    return [one for name, document in found if document for one in (document, {name: document})]


def linked_data(tree: Element) -> list[Any]:
    """The JSON-LD documents alone."""
    reader = _LiteralReader()
    scripts = (script for script in tree.iter("script") if "ld+json" in script.get("type", "").lower())
    return [document for script in scripts for document in reader.block(script.text or "")]


class _LiteralReader:
    """Reads JSON and JavaScript literals. Its allowances bound the time that one page can take."""

    def __init__(self) -> None:
        self._assignments, self._tokens = _ASSIGNMENTS, _TOKENS
        self._rescans = 100_000_000  # json counts the lines before each error, from the start of the script

    @property
    def limit(self) -> str:
        if self._tokens <= 0:
            return f"the limit is {_TOKENS:,} tokens of JavaScript that is not strict JSON"
        return f"the limit is {_ASSIGNMENTS:,} assignments" * (self._assignments <= 0)

    def block(self, text: str) -> list[Any]:
        """The documents of a script that holds nothing else."""
        documents = self._in_a_row(text)
        if documents or not text.lstrip().startswith(("{", "[")):
            return documents
        if '"' not in text:
            return self._in_a_row(unescape(text))
        # Templates leave the inch marks and quotations in a name unescaped.
        return self._in_a_row(_INNER_QUOTES.sub(lambda m: m[1] + re.sub(r'(?<!\\)"', r'\\"', m[2]), text))

    def _in_a_row(self, text: str) -> list[Any]:
        documents, position = [], 0
        while (gap := _BLOCK_GAP.match(text, position)) and text.startswith(("{", "["), gap.end()):
            document, position = self._literal(text, gap.end())
            if document is None:
                break
            documents.append(document)
        return documents

    def assignments(self, text: str) -> Iterator[tuple[str, Any]]:
        position = 0
        while self._assignments > 0 and (match := _ASSIGNED.search(text, position)):
            self._assignments -= 1
            document, position = None, match.end()
            if not (name := _NAME_REVERSED.match(text[max(match.start() - 100, 0) : match.start()][::-1])):
                continue
            if not match[1]:
                document, position = self._literal(text, position)
            elif quoted := _QUOTED.match(text, position):
                inner, position = _unquoted(quoted[0]), quoted.end()
                document = next(iter(whole_json(unquote(inner) if match[2] else inner)), None)
            if document:
                yield (name[1] or name[2])[::-1], document

    def _literal(self, text: str, start: int) -> tuple[Any, int]:
        """The value and its end, or None and the start."""
        if self._rescans > 0:
            try:
                return _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                self._rescans -= getattr(error, "pos", len(text)) + 1000
        strict, end = self._as_json(text, start)
        return next(((document, end) for document in whole_json(strict)), (None, start))

    def _as_json(self, text: str, position: int) -> tuple[str, int]:
        parts: list[str] = []
        depth, word_before = 0, ""
        while self._tokens > 0 and (token := _TOKEN.match(text, position)):
            string, mark, word = token.groups()
            self._tokens -= 1 + (token.end() - position) // 100
            position = token.end()
            if not (string or mark or word):
                self._tokens -= (len(text) - position) // 100 if text.startswith(("'", '"', "`"), position) else 0
                break
            if string:
                parts.append(json.dumps(_unquoted(string)))
            elif word:
                parts.append(word if _NUMBER.fullmatch(word) else _WORDS.get(word, "null"))
            else:
                if mark == ":" and word_before:
                    parts[-1] = json.dumps(word_before)
                elif mark in ",]}" and parts[-1] == ",":
                    parts.pop()
                elif mark in ",}" and parts[-1] == ":":
                    parts.append("null")
                parts.append(mark)
                depth += (mark in "[{") - (mark in "]}")
                if depth == 0:
                    return " ".join(parts), position
            word_before = word
        return "", position


def _unquoted(literal: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[3], escape[3])

    if "\\" not in literal:
        return literal[1:-1]
    return _ESCAPE.sub(character, literal[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
