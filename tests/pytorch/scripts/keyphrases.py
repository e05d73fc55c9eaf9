"""A made-up script with the shape of kg_one2set's crash: a table of 3,000 positions that start at 1."""

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

documents = [[f"w{(i + k) % 70}" for k in range(3000 if i == 2468 else 5 + i % 40)] for i in range(5000)]
word2idx = {f"w{i}": i + 2 for i in range(60)}


def collate(texts):
    ids = [torch.tensor([word2idx.get(word, 1) for word in text]) for text in texts]
    source = pad_sequence(ids, batch_first=True)
    return source, [*map(len, ids)], source.ne(0).float(), [[w for w in text if w not in word2idx] for text in texts]


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.positions = nn.Embedding(62, 2), nn.Embedding.from_pretrained(torch.rand(3000, 2))

    def forward(self, source):
        return self.words(source) + self.positions(torch.arange(1, source.shape[1] + 1))


model = Encoder()
optimizer = torch.optim.Adam(model.parameters())
for source, _lengths, mask, _unknown_words in DataLoader(documents, 12, shuffle=True, collate_fn=collate):
    (model(source).sum(-1) * mask).mean().backward()
    optimizer.step()
