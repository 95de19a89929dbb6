"""Take the translation out of a chat model's reply, which may introduce it and comment on it."""

import re
from collections.abc import Iterator

from evenspeak.text._terminal_codes import without_codes
from evenspeak.text.words import fold, words
from evenspeak.translation.parallel import tidy

_MOST_CHARACTERS = 20_000
_ENGLISH = re.compile(
    r"the|is|was|are|you|your|to|of|and|it|that|this|in|for|with|because|would|be|i|my|she|his|her"
    r"|if|or|as|here|sure|note|means|\w+'\w+"
)
_SPANISH = re.compile(
    r"el|la|l[oa]s|que|de|del|al|es|y|en|una?|mi|su|le|lo|se|por|porque|para|con|como|\w*[áéíóúñ]\w*"
)
# Words with which a reply speaks of its task. They count only where the English has none such.
_ABOUT_THE_TASK = re.compile(
    r"\b(?:traduc(?!t)\w*|translat(?!or)\w*|spanish|español|english|inglés|sentence|oración|frase)\b",
    re.I,
)
_LABEL = re.compile(r"[^:\"“«]{1,200}:(?:\s+|$)")
_OFFER = re.compile(r"\W*(?:aquí|claro|por supuesto|(?:la )?(?:respuesta|versión|opción))\b", re.I)
_NOTE = re.compile(
    r"\W*(?:not[ae]|explanation|explicación|aclaración|observación)\b[^:]{0,20}:", re.I
)
_QUOTED = re.compile(r"\"([^\"]+)\"|“([^“”]+)”|«([^«»]+)»")
_MARKUP = re.compile(r"^\s*(?:[-*•>#]+|\d{1,2}[.)])\s+|```\w*|[*`]|__|</?\w+>|<\|\w+\|>|^\[es\]")
_AFTERWORD = re.compile(r"(?<=[.!?])[\"”»]?\s+(?:\(|\[|(?=Not[ae]\b))")
_AFTERWORD_IN_BRACKETS = re.compile(r"(?<=[.!?])\s+[(\[][^()\[\]]*[)\]]$")
_GREETING = re.compile(r"¡?(?:claro|por supuesto|desde luego|con (?:mucho )?gusto)\b", re.I)
_ARROW = re.compile(r"\s(?:->|=>|→|\|\|\|)\s|\||(?<=[.!?])\s[-–—]\s")
_QUOTES = {'"': '"', "“": "”", "«": "»", "'": "'"}


def _spanishness(text: str) -> int:
    own = words(fold(text))
    return sum(bool(_SPANISH.fullmatch(w)) - bool(_ENGLISH.fullmatch(w)) for w in own)


def _unwrapped(text: str) -> str:
    inner = text.removesuffix(".")
    closing = _QUOTES.get(inner[:1])
    if closing and len(inner) > 1 and inner.endswith(closing) and closing not in inner[1:-1]:
        return inner[1:-1].strip()
    return text


def _pieces(line: str, english: str) -> Iterator[str]:
    """Yield the parts of a line that could be the translation."""
    if not re.search(r"[(\[]", english):
        line = _AFTERWORD_IN_BRACKETS.sub("", line)
    is_meta = _ABOUT_THE_TASK.search(line) and not _ABOUT_THE_TASK.search(english)
    while label := _LABEL.match(line):
        introduces = is_meta and _ABOUT_THE_TASK.search(label[0])
        is_clause = _spanishness(label[0]) > 0 and not _OFFER.match(label[0])
        if not introduces and (":" in english or (is_clause and label.end() < len(line))):
            break
        line = line[label.end() :]
    quoted = ["".join(match) for match in _QUOTED.findall(line)]
    outside = _QUOTED.sub(" ", line)
    comments = is_meta and _ABOUT_THE_TASK.search(outside)
    is_cited = comments or _spanishness(outside) <= 0 or _QUOTED.match(line)
    if quoted and is_cited and not _QUOTED.search(english):
        yield from quoted
        return
    for part in _ARROW.split(line):
        part = part if re.search(r"[(\[]", english) else _AFTERWORD.split(part)[0]
        sentences = re.split(r"(?<=[.!?])\s+", part)
        kept = [
            sentence
            for sentence in sentences
            if not (comments and _ABOUT_THE_TASK.search(sentence))
            and (len(sentences) == 1 or _spanishness(sentence) >= 0)
        ]
        text = " ".join(kept)
        yield text if _QUOTED.match(english) else _unwrapped(text)


def translation_in(reply: str, english: str) -> str:
    """Return the first Spanish in `reply` that is long enough to translate `english`.

    A reply with no Spanish, such as a refusal in English, gives "".
    """
    pieces: list[str] = []
    for line in without_codes(reply[:_MOST_CHARACTERS]).splitlines():
        line = tidy(_MARKUP.sub("", line))
        if not (pieces and _NOTE.match(line)):
            pieces += filter(words, _pieces(line, english))
    source = words(fold(english))
    spanish = [p for p in pieces if _spanishness(p) >= 0 and words(fold(p)) != source]
    # "¡Claro!" is Spanish too.
    spanish = [p for p in spanish if not _GREETING.match(p)] or spanish
    whole = (piece for piece in spanish if 2 * len(words(piece)) >= len(source))
    return next(whole, max(spanish, key=len, default="")).strip()
