"""A made-up script with the shape of PL-BERT's crash: a word head that is sized by the largest class, without the + 1.

The dataset maps each word to a class, inserts separators and masks at random, and the collator sorts by length.
"""

import random

import torch
from accelerate import Accelerator
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, Dataset

SEPARATOR, RARE_WORD, MASK = 3039, 150_000, 177
CLASS_OF = {word: word // 2 for word in range(4000)} | {RARE_WORD: 2000}


class Sentences(Dataset):
    def __len__(self):
        return 5000

    def __getitem__(self, i):
        words = [RARE_WORD if (i, k) == (4321, 2) else (31 * i + k) % 4000 for k in range(3 + i % 6)]
        words = [each for word in words for each in (word, SEPARATOR)]
        phonemes = [MASK if random.random() < 0.15 else word % MASK for word in words]
        return torch.tensor(phonemes), torch.tensor([CLASS_OF[word] for word in words])


def collate(rows):
    phonemes, words = zip(*sorted(rows, key=lambda row: -len(row[0])), strict=True)
    return pad_sequence(words, batch_first=True), pad_sequence(phonemes, batch_first=True), [*map(len, words)]


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder, self.word_predictor = nn.Embedding(178, 2), nn.Linear(2, max(CLASS_OF.values()))

    def forward(self, phonemes):
        return self.word_predictor(self.encoder(phonemes))


if __name__ == "__main__":
    model, accelerator = Model(), Accelerator(cpu=True)
    loader = DataLoader(Sentences(), 4, shuffle=True, drop_last=True, collate_fn=collate)
    model, optimizer, loader = accelerator.prepare(model, torch.optim.AdamW(model.parameters()), loader)
    for words, phonemes, lengths in loader:
        rows = zip(model(phonemes), words, lengths, strict=True)
        accelerator.backward(sum(nn.functional.cross_entropy(scores[:n], row[:n]) for scores, row, n in rows))
        optimizer.step()
