"""Times clean runs of the program beside the same program without the checks for its warnings.

The vocab is made here, since the cost is highest for one that has a start token, and an unknown token that the data
never holds: only then is every id searched.
"""

import argparse
import json
import random
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

N_CLASSES = 30


def write_vocab(path: Path, texts: list[str]) -> Path:
    vocab = Tokenizer(models.BPE(unk_token="<unk>"))
    vocab.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    specials, alphabet = ["<s>", "<unk>"], pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=specials, initial_alphabet=alphabet, show_progress=False)
    vocab.train_from_iterator(texts[:1000], trainer)
    vocab.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    vocab.save(str(path))
    return path


def write_corpus(path: Path, words: list[str], most_words: int, n_bytes: int) -> Path:
    rng = random.Random(0)
    with path.open("w") as file:
        while n_bytes > 0:
            start = rng.randrange(len(words))
            text = " ".join(words[start : start + rng.randint(most_words // 4, most_words)])
            n_bytes -= file.write(json.dumps({"text": text, "label": rng.randrange(N_CLASSES)}) + "\n")
    return path


def cpu_seconds(command: list[str]) -> float:
    """--strict makes sure that the run is clean."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*command, "--strict", "--threads", "1"], capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise SystemExit(done.stderr)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(name: str, job: list[str], arguments: argparse.Namespace) -> None:
    """In pairs, with each program first in half of them."""
    programs, ratios, seconds = [arguments.program, arguments.without], [], []
    for _ in range(arguments.runs):
        programs.reverse()
        pair = {program: cpu_seconds([program, *job]) for program in programs}
        ratios.append(pair[arguments.program] / pair[arguments.without])
        seconds.append(pair[arguments.program])
    low, middle, high = statistics.quantiles(ratios)
    print(f"| {name} | {statistics.median(seconds):.2f} | {middle:.3f} | {low:.3f} to {high:.3f} |", flush=True)


def compare_all(arguments: argparse.Namespace, folder: Path) -> None:
    texts = read_texts(arguments.corpus)
    words = [word for text in texts for word in text.split()]
    flags = ["--vocab", str(write_vocab(folder / "vocab.json", texts)), "--embedding-size", "32768"]
    flags += ["--label", "label", "--head-size", str(N_CLASSES), "--force", "-o", str(folder / "out")]
    print("| clean run | CPU seconds | × without the checks | quartiles |\n|---|---|---|---|")
    for name, most_words in ("documents", 1000), ("short records", 20):
        corpus = write_corpus(folder / "corpus.jsonl", words, most_words, arguments.bytes)
        compare(f"compile {name}", ["compile", str(corpus), *flags], arguments)
        compare("verify their shards", ["verify", *[str(folder / "out")] * 4], arguments)


def read_texts(corpus: Path) -> list[str]:
    """With nothing that spells a special token."""
    with corpus.open("rb") as file:
        return [json.loads(line)["text"].replace("<", "(") for line in file.readlines(20_000_000)]


def main(description: str | None, run_all: Callable[[argparse.Namespace, Path], None], n_bytes: int) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", required=True)
    parser.add_argument("--without", required=True, help="a build that lacks the checks")
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--corpus", type=Path, required=True, help='a JSONL file with a column "text"')
    parser.add_argument("--bytes", type=int, default=n_bytes)
    parser.add_argument("--runs", type=int, default=40)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        run_all(arguments, Path(folder))


if __name__ == "__main__":
    main(__doc__, compare_all, 10_000_000)
