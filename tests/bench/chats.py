"""Times `compile` on chats beside transformers' apply_chat_template, and the cost of a long chat.

The templates are read from the trl package. vocabc gets each as its model ships it. transformers gives masks only for a
template with generation tags, so it gets trl's copy that has them."""

import argparse
import importlib.util
import itertools
import json
import multiprocessing
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.formats import Timing, time_command
from bench.jobs import print_head, print_row

MESSAGE_CHARACTERS = {"user": 250, "assistant": 700}  # so six turns are about 3 kB
BATCH_CHATS = 1000


class Model(NamedTuple):
    template: str
    tagged_template: str
    special_tokens: list[str]  # the start token, the stop token, and any others


CHATML = ["<|im_start|>", "<|im_end|>"]
LLAMA = ["<|begin_of_text|>", "<|eot_id|>", "<|start_header_id|>", "<|end_header_id|>"]
MODELS = {
    "Qwen2.5": Model("qwen2_5", "qwen2_5_training", CHATML),
    "Llama 3.1": Model("llama3_1", "llama3_1_training", LLAMA),
    "Qwen3": Model("qwen3", "qwen3_training", CHATML),
}


def template_path(name: str) -> Path:
    spec = importlib.util.find_spec("trl")
    assert spec and spec.origin
    return Path(spec.origin).with_name("chat_templates") / f"{name}.jinja"


def messages_from(source: Path) -> Iterator[dict[str, str]]:
    """Consecutive pieces of the source, which is read again if it is too short."""
    text = ""
    turns = itertools.cycle(MESSAGE_CHARACTERS.items())
    role, length = next(turns)
    while True:
        with source.open("rb") as lines:
            for line in lines:
                text += json.loads(line)["text"] + "\n"
                while len(text) >= length:
                    yield {"role": role, "content": text[:length]}
                    text = text[length:]
                    role, length = next(turns)


def write_chats(path: Path, source: Path, n_chats: int, n_turns: int) -> Path:
    messages = messages_from(source)
    with path.open("w") as file:
        for _ in range(n_chats):
            file.write(json.dumps({"messages": list(itertools.islice(messages, n_turns))}, ensure_ascii=False) + "\n")
    return path


def write_model(folder: Path, vocab: Path, model: Model) -> None:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(vocab))
    tokenizer.add_special_tokens(model.special_tokens)
    start, stop = model.special_tokens[:2]
    config = {"model_type": "llama", "vocab_size": tokenizer.get_vocab_size(), "max_position_embeddings": 2**20}
    named = {"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": start, "eos_token": stop}
    folder.mkdir(exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({**config, "eos_token_id": tokenizer.token_to_id(stop)}))
    (folder / "tokenizer_config.json").write_text(json.dumps(named))
    shutil.copy(template_path(model.template), folder / "chat_template.jinja")


def time_transformers(folder: Path, model: Model, corpus: Path, n_chats: int) -> tuple[float, float]:
    """Seconds and CPU seconds for each chat, of the calls alone: nothing is read, checked or written."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.chat_template = template_path(model.tagged_template).read_text()
    with corpus.open() as lines:
        chats = [json.loads(line)["messages"] for line in itertools.islice(lines, n_chats)]
    start, cpu_start = time.perf_counter(), time.process_time()
    for first in range(0, len(chats), BATCH_CHATS):
        batch = chats[first : first + BATCH_CHATS]
        encoded = tokenizer.apply_chat_template(batch, return_dict=True, return_assistant_tokens_mask=True)
        assert any(encoded["assistant_masks"][0])
    return (time.perf_counter() - start) / len(chats), (time.process_time() - cpu_start) / len(chats)


def compare(arguments: argparse.Namespace, scratch: Path) -> None:
    folder, out = scratch / "model", scratch / "out"

    def time_vocabc(corpus: Path) -> Timing:
        timings = []
        for _ in range(arguments.runs):
            shutil.rmtree(out, ignore_errors=True)
            timings.append(time_command(arguments.program, "compile", corpus, "--model", folder, "-o", out))
        return sorted(timings)[len(timings) // 2]

    n_long = max(1, arguments.chats // 5000)
    short = write_chats(scratch / "short.jsonl", arguments.corpus, arguments.chats, 6)
    long = write_chats(scratch / "long.jsonl", arguments.corpus, n_long, 500)
    one = write_chats(scratch / "one.jsonl", arguments.corpus, 1, 2)
    megabytes = short.stat().st_size / 1e6
    print(f"{arguments.chats:,} chats of six turns, {megabytes:.0f} MB; {n_long} of 500 turns")
    ratios = ["MB/s", "transformers' MB/s", "× as fast", "× in CPU time", "peak MiB"]
    print_head("template", *ratios, "CPU ms for 500 turns", "peak MiB for 500 turns")
    # The libraries load in another process, since a child's peak memory counts its parent's.
    with multiprocessing.get_context("spawn").Pool(1) as helper:
        for name, model in MODELS.items():
            helper.apply(write_model, (folder, arguments.vocab, model))
            per_chat = helper.apply(time_transformers, (folder, model, short, arguments.peer_chats))
            seconds, cpu_seconds = (arguments.chats * each for each in per_chat)
            ours, ours_long, startup = time_vocabc(short), time_vocabc(long), time_vocabc(one)
            print_row(
                name,
                f"{megabytes / ours.seconds:.0f}",
                f"{megabytes / seconds:.2f}",
                f"{seconds / ours.seconds:.0f}",
                f"{cpu_seconds / ours.cpu_seconds:.0f}",
                f"{ours.peak_mib:.0f}",
                f"{1000 * (ours_long.cpu_seconds - startup.cpu_seconds) / n_long:.0f}",
                f"{ours_long.peak_mib:.0f}",
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/vocabc")
    parser.add_argument("--scratch", type=Path, default=Path("build"), help="a folder on the disk to write to")
    parser.add_argument("--vocab", type=Path, required=True, help="a tokenizer.json")
    parser.add_argument("--corpus", type=Path, required=True, help='a JSONL file with a column "text"')
    parser.add_argument("--chats", type=int, default=100_000)
    parser.add_argument("--peer-chats", type=int, default=5000, help="how many of them transformers is timed on")
    parser.add_argument("--runs", type=int, default=3, help="of each job; the median counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        compare(arguments, Path(scratch))


if __name__ == "__main__":
    main()
