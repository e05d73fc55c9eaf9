"""Writes libvocab/base/unicode_tables.h by asking the `tokenizers` package about every Unicode scalar value.

Its parts follow four versions of Unicode, so no published data file describes it. Takes a few minutes.
"""

import io
import itertools
import tempfile
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import sentencepiece
import tokenizers
from sentencepiece import sentencepiece_model_pb2
from tokenizers import normalizers, pre_tokenizers

OUTPUT = Path(__file__).resolve().parent.parent / "libvocab/base/unicode_tables.h"
SCALARS = [chr(c) for c in range(0x110000) if not 0xD800 <= c <= 0xDFFF]
CATEGORIES = "Cn Cc Cf Co Cs Lu Lt Ll Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp"
ACUTE, GRAVE, JOINER, VIRAMA, KA = "\u0301", "\u0300", "\u200d", "\u094d", "\u0915"
HANGUL_L, HANGUL_V, HANGUL_T = "\u1100", "\u1161", "\u11a8"

Property = set[str]


def where(test: Callable[[str], bool], among: Iterable[str] = SCALARS) -> Property:
    return {c for c in among if test(c)}


def changed_by(normalizer: normalizers.Normalizer) -> Property:
    return where(lambda c: bool(normalizer.normalize_str(c) != c))


def matched_by(pattern: str) -> Property:
    return set(normalizers.Replace(tokenizers.Regex(f"[^{pattern}]+"), "").normalize_str("".join(SCALARS)))


def set_apart_by(splitter: pre_tokenizers.PreTokenizer) -> Property:
    return where(lambda c: len(splitter.pre_tokenize_str(f"a{c}a")) > 1)


def bert(**switched_on: bool) -> normalizers.Normalizer:
    off = dict.fromkeys(["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"], False)
    return normalizers.BertNormalizer(**off | switched_on)


def class_properties() -> dict[str, Property]:
    spaces = set_apart_by(pre_tokenizers.WhitespaceSplit())
    if spaces != matched_by(r"\s"):
        raise SystemExit("the regex engine and the splitters no longer agree on white space")
    clean, strip = bert(clean_text=True), bert(strip_accents=True)
    return {
        "SPACE": spaces,
        "WORD": set(SCALARS) - set_apart_by(pre_tokenizers.Whitespace()),
        "NUMERIC": set_apart_by(pre_tokenizers.Digits()),
        "PUNCTUATION": set_apart_by(pre_tokenizers.Punctuation()),
        "BERT_DROPS": where(lambda c: not clean.normalize_str(c)),
        "BERT_PADS": changed_by(bert(handle_chinese_chars=True)),
        "BERT_ACCENT": where(lambda c: not strip.normalize_str(c)),
        "ACCENT": changed_by(normalizers.StripAccents()),
        "HAS_LOWER": changed_by(normalizers.Lowercase()),
    }


def normalization_properties() -> dict[str, Property]:
    found = {f"{form}_CHANGES": changed_by(getattr(normalizers, form)()) for form in ["NFD", "NFKD", "NFC", "NFKC"]}
    nfd = normalizers.NFD().normalize_str
    recomposed = [nfd(c) for c in found["NFD_CHANGES"] - found["NFC_CHANGES"]]
    # U+0345 has the highest combining class and U+0334 the lowest, so any mark swaps places with one of them.
    whole = set(SCALARS) - found["NFD_CHANGES"]
    reordered = where(lambda c: any(nfd(text) != text for text in ("\u0345" + c, c + "\u0334")), whole)
    return found | {
        "COMBINES": reordered | {c for parts in recomposed for c in parts[1:]},
        "COMPOSES": {parts[0] for parts in recomposed},
    }


def marking_normalizer(marked: str) -> normalizers.Normalizer:
    """A Precompiled normalizer that turns each of these characters into "#"."""
    model = io.BytesIO()
    with tempfile.NamedTemporaryFile("w") as rules:
        print(*(f"{ord(c):X}\t23" for c in marked), sep="\n", file=rules, flush=True)
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(["xy"]),
            model_writer=model,
            model_type="char",
            normalization_rule_tsv=rules.name,
            minloglevel=2,
        )
    spec = sentencepiece_model_pb2.ModelProto.FromString(model.getvalue()).normalizer_spec
    return normalizers.Precompiled(spec.precompiled_charsmap)


def grapheme_properties() -> dict[str, Property]:
    mark = marking_normalizer("a©" + ACUTE + KA + HANGUL_L + HANGUL_V + HANGUL_T).normalize_str

    def joins(before: str, last: str) -> bool:
        # A short grapheme is replaced as a whole, so the accent survives only if `last` did not start one.
        return bool(mark(before + last + GRAVE).endswith(GRAVE))

    def after(last: str, context: str, among: Iterable[str]) -> Property:
        return where(lambda c: joins(context.replace("@", c), last), among)

    attached = where(lambda c: mark("a" + c) == "#")
    beyond_ascii = set(SCALARS[128:])
    prepended = after("©", "@", beyond_ascii) - attached
    plain = beyond_ascii - attached - prepended
    return {
        "CONTROL": set(SCALARS) - after(ACUTE, "@", SCALARS) - {"a"},  # too short a cluster, and marked itself
        "ATTACHES": attached,
        "PREPENDS": prepended,
        "PICTOGRAPH": after("©", "@" + JOINER, plain),
        "IN_PICTOGRAPH": after("©", "©@" + JOINER, attached),
        "CONSONANT": after(KA, "@" + VIRAMA, plain),
        "LINKER": after(KA, KA + "@", attached),
        "IN_CONJUNCT": after(KA, KA + "@" + VIRAMA, attached),
        "BEFORE_JAMO_L": after(HANGUL_L, "@", plain),
        "BEFORE_JAMO_V": after(HANGUL_V, "@", plain),
        "BEFORE_JAMO_T": after(HANGUL_T, "@", plain),
    }


def wrapped(items: Iterable[str]) -> str:
    return textwrap.indent(textwrap.fill(" ".join(f"{item}," for item in items), 116), "    ")


def tables(properties: dict[str, Property]) -> Iterator[str]:
    names: dict[str, tuple[str, ...]] = dict.fromkeys(SCALARS, ())
    for name, members in properties.items():
        names.update({c: (*names[c], name) for c in members})
    kinds = {kind: index for index, kind in enumerate(dict.fromkeys(names.values()))}
    yield "/* Each combination of properties that some character has. */\nstatic const uint32_t kinds[] = {"
    yield wrapped(" | ".join(f"U({name})" for name in kind) for kind in kinds)
    yield "};\n\n/* The first character of each run, shifted left by 8, and the run's kind. */"
    yield "static const uint32_t runs[] = {"
    yield wrapped(hex(ord(next(run)) << 8 | kinds[kind]) for kind, run in itertools.groupby(SCALARS, names.__getitem__))
    lower = normalizers.Lowercase().normalize_str
    yield "};\n\n/* A character, and the first of its lower case. */\nstatic const uint32_t lower_cases[][2] = {"
    yield wrapped(f"{{{ord(c)},{ord(lower(c)[0])}}}" for c in sorted(properties["HAS_LOWER"]))
    yield "};"
    if len(kinds) > 256 or where(lambda c: len(lower(c)) > 1, properties["HAS_LOWER"]) != {"İ"}:
        raise SystemExit("the data has outgrown the layout of the tables")


def main() -> None:
    categories = {name: matched_by(rf"\p{{{name}}}") for name in CATEGORIES.split()}
    properties = categories | class_properties() | normalization_properties() | grapheme_properties()
    lines = [
        f"/* Generated by tools/make_unicode_tables.py from tokenizers {tokenizers.__version__}. Do not edit. */",
        "/* clang-format off */\n#define U(name) VOCAB_U_##name\n",
        *tables(properties),
        "#undef U\n",
    ]
    OUTPUT.write_text("\n".join(lines))


if __name__ == "__main__":
    main()
