import importlib.util
import sys

# megatron.core's own start-up imports its trainer, which needs a PyTorch of its day. Its datasets need none of that.
sys.modules["megatron.core"] = importlib.util.module_from_spec(importlib.util.find_spec("megatron.core"))
importlib.import_module("megatron.core.parallel_state")  # first, as there: it and its utils import each other

# The start-up of MosaicML's library imports its datasets of pictures, which need torchvision.
sys.modules["streaming"] = importlib.util.module_from_spec(importlib.util.find_spec("streaming"))
