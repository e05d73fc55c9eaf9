from common import collate, finish, model, records
from transformers import Trainer, TrainingArguments

arguments = TrainingArguments(
    "run", per_device_train_batch_size=4, gradient_accumulation_steps=3, save_steps=1, use_cpu=True, report_to=[]
)
Trainer(model, arguments, collate, records()).train()
finish()
