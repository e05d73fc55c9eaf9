import functools
import gc

import datasets
import pytest
import torch
import transformers

pytest.register_assert_rewrite("judge")

torch.set_num_threads(1)
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
datasets.disable_progress_bars()


@pytest.fixture(scope="module")
def frozen_imports():
    """Trainer collects garbage before each run, and walking the libraries' objects takes longer than the step."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Gives the folder of a setup's model, or of the checkpoint that it starts from."""
    return functools.cache(lambda setup, which="model": setup.save(tmp_path_factory.mktemp(which), which))
