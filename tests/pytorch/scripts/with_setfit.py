"""SetFit trains its body on pairs of texts, and then its head on labels, which here count from 1."""

import sys
from pathlib import Path

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

first_label = 0 if "--from-0" in sys.argv else 1
train = Dataset.from_dict({"text": ["a b", "c"] * 30, "label": [first_label + i % 30 for i in range(60)]})
model = SetFitModel.from_pretrained("sentences", use_differentiable_head=True, head_params={"out_features": 30})
arguments = TrainingArguments(batch_size=4, num_iterations=2, report_to="none")
Trainer(model=model, args=arguments, train_dataset=train).train()
Path("saved").touch()
