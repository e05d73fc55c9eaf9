"""Times training steps of a 4-layer BERT with and without the guard, in turns within one process."""

import argparse
import contextlib
import statistics
import time
from collections.abc import Callable

import torch
import transformers
import vocabc

MOST_OVERHEAD = 0.05
N_SEQUENCES, LENGTH = 8, 128


def training_step(width: int, device: str) -> tuple[torch.nn.Module, Callable[[], None]]:
    config = transformers.BertConfig(
        num_hidden_layers=4, hidden_size=width, intermediate_size=4 * width, num_attention_heads=4
    )
    model = transformers.BertForSequenceClassification(config).to(device).train()
    optimizer = torch.optim.AdamW(model.parameters())
    ids = torch.randint(config.vocab_size, (N_SEQUENCES, LENGTH), device=device)
    labels = torch.randint(config.num_labels, (N_SEQUENCES,), device=device)

    def step() -> None:
        loss = model(input_ids=ids, attention_mask=torch.ones_like(ids), labels=labels).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        loss.item()  # waits for a GPU

    return model, step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=256, help="the hidden size")
    parser.add_argument("--pairs", type=int, default=40, help="of steps")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--cpu-time", action="store_true", help="in place of wall time, on a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    torch.manual_seed(0)
    model, step = training_step(arguments.width, arguments.device)
    guard = vocabc.guard(model)

    def seconds(is_guarded: bool) -> float:
        """Entering the guard is timed too, as the Trainer's callback enters it for each step."""
        start = clock()
        with guard if is_guarded else contextlib.nullcontext():
            step()
        return clock() - start

    orders = [(False, True), (True, False)]
    _warm_up, *pairs = [{turn: seconds(turn) for turn in orders[i % 2]} for i in range(1 + arguments.pairs)]
    low, median, high = statistics.quantiles([pair[True] / pair[False] - 1 for pair in pairs])
    print(f"a bare step takes {1000 * statistics.median(pair[False] for pair in pairs):.1f} ms")
    print(f"the guard checks {guard.n_calls // (1 + arguments.pairs)} calls in each")
    print(f"it adds {median:.1%} (quartiles {low:.1%} and {high:.1%}); the target is under {MOST_OVERHEAD:.0%}")


if __name__ == "__main__":
    main()
