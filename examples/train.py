"""Compiles the sample reviews, and trains a tiny GPT-2 and a tiny classifier from the shards, on the CPU.

Needs torch, transformers and accelerate. Usage: python examples/train.py
"""

import tempfile
from pathlib import Path

import torch
import transformers
import vocabc

TESTDATA = Path(__file__).resolve().parents[1] / "testdata"
REVIEWS, VOCAB = TESTDATA / "reviews.jsonl", TESTDATA / "tokenizer.json"
N_TOKENS, N_POSITIONS, END = 768, 64, "<|endoftext|>"


def tiny_gpt2(n_tokens: int = N_TOKENS) -> transformers.GPT2LMHeadModel:
    sizes = {"vocab_size": n_tokens, "n_positions": N_POSITIONS, "n_embd": 32, "n_layer": 1, "n_head": 2}
    return transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes, bos_token_id=None, eos_token_id=None))


def tiny_classifier(n_classes: int = 3) -> transformers.BertForSequenceClassification:
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    tables = {"vocab_size": N_TOKENS, "max_position_embeddings": N_POSITIONS, "num_labels": n_classes}
    return transformers.BertForSequenceClassification(transformers.BertConfig(**sizes, **tables))


def train_gpt2(folder: Path) -> list[float]:
    """With a plain loop, over windows of all the reviews joined."""
    model = tiny_gpt2()
    vocabc.compile(REVIEWS, folder, model=model, vocab=VOCAB, append_eos=END)
    windows = vocabc.open(folder).windows(N_POSITIONS, labels=True, position_ids=True)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2)
    losses = []
    for _ in range(4):
        for batch in torch.utils.data.DataLoader(windows, batch_size=8, shuffle=True):
            loss = model(**batch, use_cache=False).loss
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    return losses


def train_classifier(folder: Path) -> list[float]:
    """With Trainer, over records that its collator pads."""
    model = tiny_classifier()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(VOCAB), pad_token=END)
    vocabc.compile(REVIEWS, folder, model=model, vocab=tokenizer)
    quiet = {"report_to": "none", "save_strategy": "no", "disable_tqdm": True, "use_cpu": True}
    arguments = transformers.TrainingArguments(
        str(folder.with_suffix(".run")), learning_rate=1e-2, num_train_epochs=5, logging_strategy="epoch", **quiet
    )
    collator = transformers.DataCollatorWithPadding(tokenizer)
    trainer = transformers.Trainer(model, arguments, data_collator=collator, train_dataset=vocabc.open(folder))
    trainer.train()
    return [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]


def main() -> None:
    transformers.set_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        for name, train in (("GPT-2", train_gpt2), ("classifier", train_classifier)):
            losses = train(Path(scratch, name))
            print(f"{name}: the loss fell from {losses[0]:.2f} to {losses[-1]:.2f}")


if __name__ == "__main__":
    main()
