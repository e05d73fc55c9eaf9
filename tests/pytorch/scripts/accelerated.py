from accelerate import Accelerator, notebook_launcher
from common import finish, loader, model, optimizer


def train(model, optimizer):
    accelerator = Accelerator(cpu=True, gradient_accumulation_steps=2)
    model, optimizer, batches = accelerator.prepare(model, optimizer, loader())
    for batch in batches:
        with accelerator.accumulate(model):
            accelerator.backward(model(batch.pop("input_ids"), batch.pop("labels"))["loss"])
            optimizer.step()
            optimizer.zero_grad()
        accelerator.save_state("saved")
    finish()


notebook_launcher(train, (model, optimizer), num_processes=1)
