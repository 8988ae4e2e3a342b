"""Whether a text is English. Which other language it is does not matter: one model serves them all.

This asks for more evidence than `language/latin.py` does, because a wrong guess here starts a large download.
"""

import re

from yamem.search.terms import STOP_WORDS

#: The most frequent words of other languages in Latin script, without those that English or code also has.
_FOREIGN_WORDS = frozenset(
    """
    aan aber al als auch auf aus avec bei bir bu che ciò como con dan dans das dass degli dei del della
    dem den der des det diese dla du een ein eine einem einen elle est esta este et ett het ich il ile ist
    jak jest la las le les los mit nach nicht nie niet nous och oder og om ou para pas pero por pour
    pourquoi quand que qui sich sie sind sono sont sur tidak uma una und une untuk van von voor vous wann
    warum wenn werden wie wir wird wo yang zijn zu zum zur
    """.split()
)
#: Words that stand alone, so that no part of a path, an option or an address counts.
_WORD = re.compile(r"(?<![\w/.=-])[^\W\d_]+(?![\w/=-]|\.\w)")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]{2,}")


def is_english(text: str) -> bool:
    """Also true for a text with no sign of any language, such as a command or a name."""
    foreign, english = 2 * len(_OTHER_SCRIPT.findall(text)), 0
    for word in _WORD.findall(text):
        english += len(word) > 1 and word.isascii() and word.lower() in STOP_WORDS
        # A capital letter suggests a name, and English notes have names with accents too.
        foreign += word.lower() in _FOREIGN_WORDS or (word.islower() and not word.isascii())
    return foreign < max(2, english)
