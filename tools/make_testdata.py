"""Writes testdata/reviews.jsonl from templates, and trains testdata/tokenizer.json on it."""

import json
import random
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

TESTDATA = Path(__file__).resolve().parent.parent / "testdata"
THINGS = [
    *["kettle", "lamp", "backpack", "keyboard", "umbrella", "blender", "tent", "radio", "jacket", "telescope"],
    *["crêpe pan", "piñata", "bicycle pump", "desk fan", "rice cooker", "USB hub", "garden hose", "alarm clock"],
]
OPENINGS = [
    "I bought this {thing} {number} days ago.",
    "We've used the {thing} every morning for {number} weeks.",
    "My neighbour's {thing} cost ${number}.99, so I ordered one too.",
    "The {thing} arrived in {number} pieces of wrapping.",
    "This is {thing} number {number} in our house.",
]
VERDICTS_BY_LABEL = [
    [
        "It broke before the weekend, and nobody answers the phone.",
        "The handle came off.\nThen the switch melted.",
        "Don't buy it: it leaks, rattles and smells of glue.",
        "Très déçu. I'll be sending it back.",
        "Ужасно! The worst purchase of the year 👎",
    ],
    [
        "It does the job, though the cable is rather short.",
        "Nothing special; nothing wrong either.",
        'The box says "silent", which is half true.',
        "Ganz ordentlich für den Preis, I suppose.",
        "还可以。 It's about what I expected.",
    ],
    [
        "It works beautifully, and I'd buy it again.",
        "Sturdy, quiet and easy to clean. Five stars!",
        "The whole family loves it 😀",
        "¡Qué maravilla! Worth every penny.",
        "とても良いです。 Better than the old one in every way.",
    ],
]


def make_review(rng: random.Random) -> tuple[str, int]:
    label = rng.randrange(len(VERDICTS_BY_LABEL))
    opening = rng.choice(OPENINGS).format(thing=rng.choice(THINGS), number=rng.randint(2, 40))
    return " ".join([opening, *rng.sample(VERDICTS_BY_LABEL[label], rng.randint(1, 2))]), label


def train(texts: list[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=767, initial_alphabet=alphabet, show_progress=False)
    )
    tokenizer.add_special_tokens(["<|endoftext|>"])
    return tokenizer


def main() -> None:
    rng = random.Random(0)
    reviews = [make_review(rng) for _ in range(300)]
    lines = (json.dumps({"text": text, "label": label}, ensure_ascii=False) + "\n" for text, label in reviews)
    (TESTDATA / "reviews.jsonl").write_text("".join(lines), encoding="utf-8")
    train([text for text, _ in reviews]).save(str(TESTDATA / "tokenizer.json"), pretty=False)


if __name__ == "__main__":
    main()
