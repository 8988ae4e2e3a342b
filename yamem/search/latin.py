"""German, French, Spanish and Turkish, whose notes get a stem in their language beside the English one."""

import re
from collections import Counter

from yamem.search.terms import fold, stemmer

#: Each language's frequent words, and the letters or endings that give it away. English ones count against.
_SIGNS = {
    "english": r"\b(?:the|and|of|to|is|for|with|that|this|are|not|from)\b",
    "german": r"\b(?:der|die|das|und|ist|sind|nicht|mit|von|dem|den|ein\w{0,2}|im|auf|w[ei]rd\w*|zu[mr]?)\b"
    r"|[ßäöü]|ung(?:en)?\b",
    "french": r"\b(?:les?|la|des|du|est|sont|et|une|dans|pour|avec|sur|aux?|pas)\b|\b[ld]['’]\w|[èêàùœéç]",
    "spanish": r"\b(?:el|los|las?|del|es|son|una|para|con|por|que|en|y|se)\b|[ñáíóú¿]",
    "turkish": r"\b(?:ve|bir|bu|için|ile|her)\b|[ğışçöü]|[ğış]|l[ae]r(?:[ıi]n?|d[ae]n?)\b",
}
LANGUAGES = tuple(name for name in _SIGNS if name != "english")


def languages_of(text: str) -> list[str]:
    """The likeliest, or the two likeliest where a short text leaves doubt. Empty for English."""
    text = text[:1000].lower()
    english = len(re.findall(_SIGNS["english"], text))
    if english > 3 and not re.search("[ß-ɏ]", text):
        return []
    counts = Counter({name: len(re.findall(_SIGNS[name], text)) for name in LANGUAGES})
    least = max(english + 1, max(counts.values()) / 2, len(text) / 150)
    return [name for name, count in counts.most_common(2) if count >= least]


def prefix(language: str) -> str:
    """What the language's terms begin with. It is a term by itself too, which shows that a memory has it."""
    return f"_{language[:3]}_"


def term_of(word: str, language: str) -> str:
    return prefix(language) + fold(stemmer(language).stemWord(word.replace("İ", "i").lower()))[:80]


def extra_terms(text: str) -> list[str]:
    languages = languages_of(text)
    words = re.findall(r"[a-zA-ZÀ-ɏ]{3,}", text) if languages else []
    return [term for name in languages for term in (prefix(name), *(term_of(word, name) for word in words))]
