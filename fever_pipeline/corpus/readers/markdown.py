"""Markdown and MDX, rendered by markdown-it-py with each block's line kept."""

import re
from functools import cache
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from fever_pipeline.corpus.readers.blocks import Document
from fever_pipeline.corpus.readers.html import blocks_of, parse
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
_EMPTY_TAGS = ("br", "img", "wbr", "input")


def read_markdown(data: bytes, name: str) -> Document:
    return markdown_document(decode(data, name))


def read_mdx(data: bytes, name: str) -> Document:
    return markdown_document(decode(data, name), is_mdx=True)


def markdown_document(text: str, is_mdx: bool = False, indents_are_code: bool = True) -> Document:
    title, text = _without_front_matter(re.sub(r"\r\n?", "\n", text))
    text = _blanked(_DIRECTIVES, _blanked(_MDX, text) if is_mdx else text)
    closed = {name.lower() for slash, name in _TAG.findall(text) if slash}
    text = _SWALLOWING_TAG.sub(lambda m: m[0] if m[2].lower() in closed else f"{m[1]}&lt;", text)
    parser = _parser(indents_are_code and not is_mdx)
    environment: dict[str, Any] = {}
    tokens = parser.parse(text, environment)
    for token in tokens:
        _prepare(token)
    root = parse(f"<body>{parser.renderer.render(tokens, parser.options, environment)}")
    return Document(blocks_of(root, lambda element: int(element.get("data-source-line", 0))), title)


@cache
def _parser(indents_are_code: bool) -> MarkdownIt:
    parser = MarkdownIt(options_update={"maxNesting": 100}).enable(["table", "strikethrough"])
    # A footnote that nothing refers to is still text, so they all stay where they are.
    parser.use(footnote_plugin, move_to_end=False).use(tasklists_plugin)
    parser.add_render_rule("footnote_reference_open", lambda *_: '<div class="footnotes">')
    parser.add_render_rule("footnote_reference_close", lambda *_: "</div>")
    return parser if indents_are_code else parser.disable("code")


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
