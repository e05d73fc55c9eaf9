"""Times `check --model` on a small weights file and on a sparse one of 10 GB, in each format."""

import argparse
import json
import shutil
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from weights_files import Tensor, write_legacy_checkpoint, write_safetensors, write_zip_checkpoint

from bench.formats import time_command

Writer = Callable[[Path, dict[str, Tensor]], None]

FORMATS: dict[str, tuple[str, Writer]] = {
    "safetensors": ("model.safetensors", write_safetensors),
    "checkpoint": ("pytorch_model.bin", write_zip_checkpoint),
    "checkpoint before zip": ("pytorch_model.bin", write_legacy_checkpoint),
}
ROWS, LAYERS, SMALL_WIDTH, LARGE_WIDTH, RUNS = 4096, 300, 1, 4096, 51


def write_model(folder: Path, form: str, width: int, vocab: Path) -> Path:
    name, write_weights = FORMATS[form]
    folder.mkdir()
    shutil.copy(vocab, folder / "tokenizer.json")
    (folder / "config.json").write_text(json.dumps({"model_type": "llama"}))
    names = ["model.embed_tokens.weight", *(f"model.layers.{i}.weight" for i in range(LAYERS))]
    write_weights(folder / name, dict.fromkeys(names, Tensor((ROWS, width))))
    return folder


def measure(program: str, model: Path) -> tuple[float, int]:
    """CPU seconds and peak KiB. A child of Python would report Python's own larger peak, so GNU time starts it."""
    peak = model / "peak"
    timing = time_command("time", "--format=%M", f"--output={peak}", program, "check", "--model", model)
    return timing.cpu_seconds, int(peak.read_text())


def medians(runs: tuple[tuple[float, int], ...]) -> list[float]:
    return [statistics.median(figures) for figures in zip(*runs, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True)
    parser.add_argument("--vocab", type=Path, required=True, help=f"a tokenizer.json of at most {ROWS} ids")
    parser.add_argument("--scratch", type=Path, required=True)
    arguments = parser.parse_args()
    if not shutil.which("time"):
        raise SystemExit("This benchmark needs GNU time: sudo apt-get install time")
    print("| format | CPU time, 2.5 MB | 10 GB | ratio | peak memory, 2.5 MB | 10 GB | ratio |\n" + "|---" * 7 + "|")
    for form in FORMATS:
        with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
            models = [write_model(Path(scratch, str(n)), form, n, arguments.vocab) for n in (SMALL_WIDTH, LARGE_WIDTH)]
            runs = [[measure(arguments.program, model) for model in models] for _ in range(RUNS)]
        (small_time, small_peak), (large_time, large_peak) = map(medians, zip(*runs, strict=True))
        print(
            f"| {form} | {small_time * 1000:.1f} ms | {large_time * 1000:.1f} ms | {large_time / small_time:.2f} "
            f"| {small_peak / 1024:.1f} MiB | {large_peak / 1024:.1f} MiB | {large_peak / small_peak:.2f} |"
        )


if __name__ == "__main__":
    main()
