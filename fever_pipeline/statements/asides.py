"""What stands in a text without being said by it, and fences that only frame what is."""

import re

from fever_pipeline.statements.parts import Part, Role

_THOUGHT = r"(?:think|thinking|thought|reasoning|scratchpad)"
# Some servers leave the opening tag out. A block that is never closed may hold the answer.
_REASONING = re.compile(rf"\A(?:\s*<{_THOUGHT}>|(?!.*<{_THOUGHT}>)).*?</{_THOUGHT}>", re.S | re.I)
_ASIDE = re.compile(
    r"`[^`\n]+`|(?P<comment><!--.{0,2000}?-->)|"
    r"(?P<struck>(?<!~)~~(?=[^\s~\d])[^~\n]{1,1000}(?<=\S)~~|<(del|s)>[^<]{1,1000}</(?:del|s)>)",
    re.S,
)
_FENCE_LINE = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*([\w+#-]*)[^\n`]*$", re.M)
_PROSE_TAGS = ("markdown", "md", "text", "txt", "plain", "plaintext", "html", "yaml", "yml", "csv")
_CODE_SIGN = re.compile(r"[=;{}]|\w\(|(?:^|\s)--?[a-zA-Z]|^\s*(?:[$#>] |//)|\w/\w+/|\w_\w", re.M)
_SENTENCE_LINE = re.compile(r"^\s*[A-Z][^\n=;{}]*(?: [^\s=;{}]+){2}[.!]\s*$", re.M)


def without_asides(text: str) -> tuple[str, list[Part]]:
    """The text with these blanked out, so that every offset holds, and the parts that they were."""
    asides = []
    if reasoning := _REASONING.match(text):
        start = len(text) - len(text.lstrip())
        asides.append(Part(start, reasoning.end(), Role.REASONING))
    asides += (
        Part(*match.span(), Role.COMMENT if match["comment"] else Role.STRUCK_OUT)
        for match in _ASIDE.finditer(text, reasoning.end() if reasoning else 0)
        if match["comment"] or match["struck"]
    )
    text = _blanked(text, [(each.start, each.end) for each in asides])
    return _blanked(text, _fences_round_prose(text)), asides


def _fences_round_prose(text: str) -> list[tuple[int, int]]:
    spans = []
    lines = _FENCE_LINE.finditer(text)
    for opening in lines:
        closing = next((each for each in lines if each[1].startswith(opening[1])), None)
        content = text[opening.end() : closing.start() if closing else len(text)]
        tag = opening[2].lower()
        is_plain = not _CODE_SIGN.search(content) and (not tag or _SENTENCE_LINE.search(content))
        if tag in _PROSE_TAGS or is_plain or (not tag and _SENTENCE_LINE.search(content)):
            spans += [each.span() for each in (opening, closing) if each]
    return spans


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])
