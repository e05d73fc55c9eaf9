"""What a traced script must not do: save a model that was not trained, or start processes that are not traced."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import torch

# By module. A trainer's own method is skipped whole, since it also deletes older checkpoints.
_SAVERS = {
    "torch": ["save"],
    "safetensors.torch": ["serialize_file"],
    "accelerate.accelerator": ["Accelerator.save_state", "Accelerator.save_model"],
    "transformers.trainer": ["Trainer._save_checkpoint", "Trainer.save_model"],
    "transformers.modeling_utils": ["PreTrainedModel.save_pretrained"],
    "peft.peft_model": ["PeftModel.save_pretrained"],
    "lightning.fabric.fabric": ["Fabric.save"],
    "lightning.pytorch.trainer.trainer": ["Trainer.save_checkpoint"],
    "pytorch_lightning.trainer.trainer": ["Trainer.save_checkpoint"],
}
_LAUNCHERS = ("torch.distributed.run", "torch.distributed.launch", "accelerate.commands", "deepspeed.launcher")


def intercept(owner: Any, name: str, instead: Callable[..., Any]) -> None:
    """For the rest of the process, a call goes to `instead`, with the original function as its first argument."""
    original = getattr(owner, name)
    setattr(owner, name, functools.wraps(original)(lambda *args, **keywords: instead(original, *args, **keywords)))


def skip_saving(should_skip: Callable[[], bool]) -> None:
    """Covers the libraries that are imported by now."""

    def save(original: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        # Whoever opened a file has emptied it already, and a buffer is no file.
        is_to_stream = any(hasattr(argument, "write") for argument in (*args[1:], *keywords.values()))
        return original(*args, **keywords) if is_to_stream or not should_skip() else None

    for module, paths in _SAVERS.items():
        for *classes, name in (path.split(".") for path in paths if module in sys.modules):
            owner = functools.reduce(getattr, classes, sys.modules[module])
            if hasattr(owner, name):
                intercept(owner, name, save)


def on_writing(notify: Callable[[], None]) -> None:
    """Calls `notify` before Python code changes or removes any file."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or event in ("os.mkdir", "os.remove", "os.rename", "shutil.rmtree"):
            notify()

    sys.addaudithook(audit)


def refuse_other_processes(module: str | None, fail: Callable[[str], NoReturn]) -> None:
    def refuse(cause: str) -> NoReturn:
        fail(f"{cause}, but trace follows one process; trace the script itself, on one device")

    def check_world(size: Any, cause: str) -> None:
        if str(size).isdigit() and int(size) > 1:
            refuse(f"{cause} {size} processes")

    def join_group(original: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        size = keywords.get("world_size", os.environ.get("WORLD_SIZE"))
        check_world(size, "torch.distributed.init_process_group asks for")
        return original(*args, **keywords)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "subprocess.Popen" and arguments[3]:  # as Lightning starts its other ranks
            check_world(arguments[3].get("WORLD_SIZE"), "the script starts a group of")

    if module and module.startswith(_LAUNCHERS):
        refuse(f"{module} starts the script in other processes")
    check_world(os.environ.get("WORLD_SIZE"), "WORLD_SIZE says that this is one of")
    sys.addaudithook(audit)
    if torch.distributed.is_available():
        intercept(torch.distributed, "init_process_group", join_group)
    for owner in (torch.multiprocessing, sys.modules["torch.multiprocessing.spawn"]):
        intercept(
            owner, "start_processes", lambda *_, **__: refuse("torch.multiprocessing.spawn starts other processes")
        )
