"""Words that are written as one with other words: articles, particles and the parts of compounds."""

import re

HANGUL = "가-힣"
# The languages of `languages.py` that write compounds without spaces.
COMPOUNDING_LANGUAGES = ("german", "dutch", "swedish", "danish", "norwegian", "finnish")

_HANGUL = re.compile(f"[{HANGUL}]+")
_KOREAN_PARTICLES = """
    이 가 은 는 을 를 의 에 도 만 과 와 로 으로 에서 에게 한테 께 께서 부터 까지 보다 처럼 마다 이나 나 랑 이랑
    하고 에는 에도 에서는 에서도 로는 으로는 로서 으로서 로부터 으로부터 와의 과의
    들 들이 들은 들을 들의 입니다 이다
""".split()  # noqa: SIM905
# The article, and the conjunctions and prepositions of one letter that stand before it or before a bare word.
_PREFIXES = (
    (re.compile("[ء-ي]{2,}"), "وبال وال بال كال فال ولل لل ال", "و ب ل"),
    (re.compile("[א-ת]{2,}"), "וה מה שה ה", "ו ב ל וב ול"),
)
_SHORTEST_BASE = 3  # letters that must remain when a prefix is taken off


def is_korean(word: str) -> bool:
    return _HANGUL.fullmatch(word) is not None


def korean_bases(word: str, shortest: int) -> set[str]:
    """A word without its particle. Many nouns end in a particle's syllable, so the word itself is one too."""
    stripped = [word.removesuffix(particle) for particle in _KOREAN_PARTICLES]
    return {word, *(base for base in stripped if len(base) >= shortest)}


def affixed_forms(word: str) -> list[str]:
    """A folded Korean, Arabic or Hebrew word with each article or particle in place of its own, or with none."""
    if is_korean(word[-1]):
        bases = korean_bases(word, shortest=2)
        return [base + particle for base in bases for particle in ("", *_KOREAN_PARTICLES)]
    for script, articles, conjunctions in _PREFIXES:
        if script.fullmatch(word):
            stripped = [word.removeprefix(article) for article in articles.split()]
            bases = {word, *(base for base in stripped if len(base) >= _SHORTEST_BASE)}
            prefixes = ["", *articles.split(), *conjunctions.split()]
            return [prefix + form for base in bases for form in _arabic_endings(base) for prefix in prefixes]
    return []


def _arabic_endings(word: str) -> list[str]:
    """People write ة as ه and ى as ي, and the other way round."""
    for alike in ("ةه", "ىي"):
        if word[-1] in alike:
            return [word[:-1] + letter for letter in alike]
    return [word]
