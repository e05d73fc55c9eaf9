"""The data and the model of the scripts that test_trace.py runs. Their arguments are `RECORDS [BAD_RECORD]`."""

import sys
from pathlib import Path

import torch
from torch import nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

N_RECORDS, *BAD = map(int, sys.argv[1:])


def records(bad=BAD):
    return [{"input_ids": [1 + i % 47] * (1 + i % 5), "labels": 9 if i in bad else i % 9} for i in range(N_RECORDS)]


def collate(rows):
    ids = pad_sequence([torch.tensor(row["input_ids"]) for row in rows], batch_first=True)
    return {"input_ids": ids, "labels": torch.tensor([row["labels"] for row in rows])}


def loader(bad=BAD, **options):
    return DataLoader(records(bad), 4, collate_fn=collate, **{"shuffle": True, **options})


class Classifier(nn.Module):
    """Logs its weights' sum at each step, which shows how many steps ran and whether any changed a weight."""

    def __init__(self):
        super().__init__()
        self.words, self.head = nn.Embedding(50, 4), nn.Linear(4, 9)

    def forward(self, input_ids, labels):
        with open("steps", "a") as log:
            print(sum(weight.sum().item() for weight in self.parameters()), file=log)
        return {"loss": cross_entropy(self.head(self.words(input_ids).mean(1)), labels)}


def finish():
    Path("saved").touch()


torch.manual_seed(0)
model = Classifier()
optimizer = torch.optim.AdamW(model.parameters(), 0.1)
