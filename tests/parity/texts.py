"""Texts that sit on the edges of splitters and normalizers."""

import random
from collections.abc import Iterator

WORDS = ["a", "an", "the", "then", "there", "is", "it", "its", "aaa", "ab", "abab", "Cat", "CAT", "catDog", "XMLFile"]
WORDS += ["iOS", "x", "I", "o", "re", "ll", "ve", "s", "S", "t", "d", "m"]
CONTRACTIONS = ["'s", "'t", "'re", "'ve", "'m", "'ll", "'d", "'S", "'lL", "'RE", "'ſ", "'", "''", "'r", "'l"]
NUMBERS = ["0", "7", "12", "123", "1234", "98765432", "٣", "४२", "²", "¼", "Ⅻ", "𝟘"]
SIGNS = [
    *'.,!?-_/#$(){}<>|\\"',
    "...",
    "//",
    "/\n",
    "→",
    "«",
    "。",
    "€",
    "©",
    "™",
    "‼",
    "䷀",
    "=\u0338",
    "😀",
    "🇫",
    "👨\u200d🌾",
]
SPACES = [*" " * 14, *"\n\n\n\t\r\v\f", "  ", "   ", "\r\n", "\n\n", " \n", "\n ", *"\x85\xa0\u1680\u2003\u2028\u3000"]
LETTERS = [*"éÉßẞİıǅʰΣςЖжאع中文字かカｶー한글ﬁﬃÅÅ𐐀𠀀", "क्ष", "क़", "ที่", "ᄒ", "ᅡ", "ᆫ", "ᆧ", "\U000105d2", "\U00011db0"]
MARKS = [*"\u0300\u0301\u0307\u0323\u0334\u0344\u0345\u093e\u094d\u0e31\u0f73\u20dd\u3099\uff9e\ufe0f\u1ac1"]
UNSEEN = [*"\0\x01\x1f\x7f\x9f\xad\u0600\u200b\u200c\u200d\ufeff\ufffd\ue000\U000e0001\U0010ffff"]
MARKUP = ["▁", "▁▁", "##", "Ġ", "<s>", "</s>", "<unk>", "[UNK]", "[SEP]", "<mask>", "<|end|>", "<0x41>", "</w>"]
GROUPS = [WORDS, CONTRACTIONS, NUMBERS, SIGNS, SPACES, LETTERS, MARKS, UNSEEN, MARKUP]

# Before and after a letter, a digit, a space, an apostrophe, a newline, a mark and itself.
CONTEXTS = ["a@b ", " @@ 1@2", "A@'s '@ .@\n@", "e@\u0301 @\u0323 "]


def random_text(rng: random.Random, most_parts: int = 80) -> str:
    """Each text favours a few groups, so that rare neighbours meet."""
    weights = [rng.random() ** 4 for _ in GROUPS]
    groups = rng.choices(GROUPS, weights, k=rng.randint(1, rng.choice([4, most_parts])))
    return "".join(rng.choice(group) for group in groups)


def random_texts(seed: int, count: int, most_parts: int = 80) -> list[str]:
    rng = random.Random(seed)
    return ["", " ", *(random_text(rng, most_parts) for _ in range(count))]


def scalar_texts(context: str, stride: int = 1) -> Iterator[str]:
    """Places Unicode scalar values where the context has an @."""
    scalars = [chr(c) for c in range(0, 0x110000, stride) if not 0xD800 <= c <= 0xDFFF]
    for start in range(0, len(scalars), 64):
        yield "".join(context.replace("@", c) for c in scalars[start : start + 64])
