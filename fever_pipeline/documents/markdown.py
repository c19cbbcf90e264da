"""Markdown and MDX, rendered by markdown-it-py with each block's line kept."""

import re
from collections import Counter
from functools import cache
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from fever_pipeline.documents.blocks import Block, Document
from fever_pipeline.documents.html import blocks_of, parse
from fever_pipeline.formats.decoding import decode

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\S.{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?=\n|\Z)", re.S)
# What site generators consume: template tags, admonition fences and the ids of headings.
_DIRECTIVES = re.compile(
    r"\{%[^{}]{0,500}%\}|\{\{[<%][^{}]{0,500}\}\}|^:::+ ?\w*|\{#[\w-]+\}$", re.M
)
_MDX = re.compile(
    r"^import\s[^\n]*['\"];?$|^export\s(?:[^\n]+\n?){1,50}|\{/\*.{0,2000}?\*/\}|</?[A-Z][\w.]*(?:\s[^<>]{0,1000})?/?>",
    re.M | re.S,
)
_CODE = r"(?P<code>^```.*?^```|`[^`\n]+`)"
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)")
_SWALLOWING_TAG = re.compile(
    r"^( {0,3})<(?=(title|script|style|textarea|pre|template|head)\b)", re.M | re.I
)
_LINE_ENDING = re.compile(r"\r\n?")
_DEEPEST_LEVEL = 50
_NESTING_MARKS = re.compile(r"^(?:\s|>|[-*+](?=\s))+")
_LINE_START = r"^[ \t]*(?:[-*+] +)?"
_NUMBERED = rf"{_LINE_START}(?P<number>\d{{1,9}})[.)](?=\s|$)"
_LONGEST_LIST = 1000
_BLANK_REST = re.compile(r"[ \t]*(?:\n\n|\n?\Z)")
# A product such as 2*3*4, a bound such as >50, and a name such as __init__.
_LITERAL = (
    r"(?<=[^\W_])\*(?=[^\W_])|(?<=\d)\*\*(?=\d)|"
    rf"{_LINE_START}>(?=[=\d$\u00a3\u20ac])|\b__(?:init|main|name|all|file|[a-z]+(?=__[(.]\S))__"
)
_NOT_IN_PASTED = ("code", "lheading")
_EMPTY_TAGS = ("br", "img", "wbr", "input")


def read_markdown(data: bytes, name: str) -> Document:
    return _file_document(decode(data, name), is_mdx=False)


def read_mdx(data: bytes, name: str) -> Document:
    return _file_document(decode(data, name), is_mdx=True)


def pasted_markdown(text: str) -> list[Block]:
    """Pasted text has no front matter, underlined headings or indented code. Chunks of a context
    are often joined by `---`, and that must not turn their words into any of these."""
    return _blocks(_LINE_ENDING.sub("\n", text), disabled=_NOT_IN_PASTED)


def shown_tokens(text: str) -> list[Token]:
    """Pasted text, for a page that shows it. HTML and footnotes stay as they were written."""
    as_written = ("html_block", "html_inline", "reference", "text_join", "github-tasklists")
    footnotes = ("footnote_def", "footnote_ref", "footnote_inline")
    parser = _parser((*_NOT_IN_PASTED, *as_written, *footnotes))
    return parser.parse(_with_literals_escaped(_LINE_ENDING.sub("\n", text)))


def _file_document(text: str, is_mdx: bool) -> Document:
    title, text = _without_front_matter(_LINE_ENDING.sub("\n", text))
    text = _blanked(_DIRECTIVES, _blanked(_MDX, text) if is_mdx else text)
    return Document(_blocks(text, disabled=("code",) if is_mdx else ()), title)


def _blocks(text: str, disabled: tuple[str, ...]) -> list[Block]:
    closed = {name.lower() for slash, name in _TAG.findall(text) if slash}
    text = _SWALLOWING_TAG.sub(lambda m: m[0] if m[2].lower() in closed else f"{m[1]}&lt;", text)
    parser = _parser(disabled)
    environment: dict[str, Any] = {}
    tokens = parser.parse(_with_literals_escaped(text), environment)
    for token in tokens:
        _prepare(token)
    root = parse(f"<body>{parser.renderer.render(tokens, parser.options, environment)}")
    return blocks_of(root, lambda element: int(element.get("data-source-line", 0)))


@cache
def _parser(disabled: tuple[str, ...]) -> MarkdownIt:
    parser = MarkdownIt(options_update={"maxNesting": 2 * _DEEPEST_LEVEL})
    parser.enable(["table", "strikethrough"])
    parser.block.ruler.before("table", "deep_line", _deep_line)
    # A footnote that nothing refers to is still text, so they all stay where they are.
    parser.use(footnote_plugin, move_to_end=False).use(tasklists_plugin)
    parser.add_render_rule("footnote_reference_open", lambda *_: '<div class="footnotes">')
    parser.add_render_rule("footnote_reference_close", lambda *_: "</div>")
    return parser.disable(disabled)


def _deep_line(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """Past its limit of nesting the parser drops all that is left, so lines this deep are flat."""
    if state.level < _DEEPEST_LEVEL:
        return False
    state.line = line + 1
    state.push("deep_line_open", "div", 1).map = [line, state.line]
    words = state.push("inline", "", 0)
    words.content = _NESTING_MARKS.sub("", state.getLines(line, state.line, 0, False))
    words.children = []
    state.push("deep_line_close", "div", -1)
    return True


def _with_literals_escaped(text: str) -> str:
    """Signs that a writer means as such, which Markdown would take for markup and drop."""
    numbers = Counter(int(match["number"]) for match in re.finditer(_NUMBERED, text, re.M))

    def escaped(match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        if match["number"]:
            n = int(match["number"])
            is_in_list = n <= 1 or numbers[n] > 1 or numbers[n - 1] or numbers[n + 1]
            if is_in_list and n < _LONGEST_LIST and not _BLANK_REST.match(text, match.end()):
                return match[0]
        return re.sub(r"[_.)>]|(?<![^\w*])\*(?! )", lambda sign: f"&#{ord(sign[0])};", match[0])

    return re.sub(f"{_CODE}|{_NUMBERED}|{_LITERAL}", escaped, text, flags=re.M | re.S)


def _without_front_matter(text: str) -> tuple[str, str]:
    """The title and the rest. Text between two rules is front matter only if it is a mapping."""
    if match := _FRONT_MATTER.match(text):
        try:
            fields = yaml.load(match[1], yaml.BaseLoader)  # Makes only strings, lists and dicts.
        except yaml.YAMLError:
            fields = None
        if isinstance(fields, dict):
            title = fields.get("title")
            rest = "\n" * match[0].count("\n") + text[match.end() :]
            return title if isinstance(title, str) else "", rest
    return "", text


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Take out matches that are not in code, and keep the count of lines."""
    return re.sub(
        f"{_CODE}|{pattern.pattern}",
        lambda match: match["code"] or "\n" * match[0].count("\n"),
        text,
        flags=re.M | re.S,
    )


def _prepare(token: Token) -> None:
    """Note a block's line, and let a tag that is named but never closed be text."""
    if token.map and token.type == "html_block":
        mark = rf'\g<0> data-source-line="{token.map[0] + 1}"'
        token.content = re.sub(r"<[a-zA-Z][\w-]*", mark, token.content, count=1)
    elif token.map:
        token.attrSet("data-source-line", token.map[0] + 1)
    tags = [
        (child, match[1], match[2].lower())
        for child in token.children or ()
        if child.type == "html_inline" and (match := _TAG.match(child.content))
    ]
    closed = {name for _, slash, name in tags if slash}
    for child, _, name in tags:
        is_markup = name in closed and name not in ("title", "script", "style", "head", "textarea")
        if not (is_markup or name in _EMPTY_TAGS or child.content.endswith("/>")):
            child.type = "text"
