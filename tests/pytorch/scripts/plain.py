import torch
from common import finish, loader, model, optimizer

batches = loader(num_workers=1)
try:
    for _ in range(2):
        for batch in batches:
            model(batch.pop("input_ids"), batch.pop("labels"))["loss"].backward()
            optimizer.step()
            torch.save(model.state_dict(), "saved")
finally:
    finish()
