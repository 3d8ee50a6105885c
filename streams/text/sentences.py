"""Where sentences end."""

import re

from streams.text.language import Language, language_of

_JAPANESE = re.compile(r"(?:「[^」]{0,300}」|[^。？！])+[。？！]*")  # A full stop inside a quotation ends none.
_ENGLISH = re.compile(r"(?<=[.?!])(?<!\b[A-Za-z]\.)(?<!\b(?:Mr|Ms|Dr|No|vs)\.)(?<!Mrs\.)\s+(?=[A-Z])")


def split(text: str, language: Language | None = None) -> list[str]:
    parts = _JAPANESE.findall(text) if (language or language_of(text)) == "ja" else _ENGLISH.split(text)
    return [part.strip() for part in parts]
