"""Skipping a batch on one rank of a distributed run, while the others go on with theirs."""

import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from .._errors import UsageError

# The classes whose forward pass waits for the other ranks part of the way through.
_NEED_EVERY_RANK = {"SyncBatchNorm", "FullyShardedDataParallel", "FSDPModule", "DeepSpeedEngine", "DTensor"}


def check_can_skip(model: nn.Module) -> None:
    if not (torch.distributed.is_available() and torch.distributed.is_initialized()):
        return
    kinds = {kind.__name__ for part in (*model.modules(), *model.parameters()) for kind in type(part).__mro__}
    if found := sorted(kinds & _NEED_EVERY_RANK):
        raise UsageError(
            f"a batch cannot be skipped under {found[0]}, since the other ranks would wait inside the forward pass; "
            "find the bad records with vocabc.check, and leave them out"
        )


def zero_loss(model: nn.Module) -> torch.Tensor:
    check_can_skip(model)
    # An empty sum is 0 whatever the weights hold, and still reaches each of them.
    sums = [parameter.flatten()[:0].sum() for parameter in model.parameters() if parameter.requires_grad]
    loss = torch.stack([total.to(sums[0].device, torch.float32) for total in sums]).sum()
    for module in model.modules():
        if isinstance(module, DistributedDataParallel):
            # The end of the forward pass that BadId cut short, which tells the reducer what gradients to expect.
            loss = module._post_forward(loss)
    return loss
