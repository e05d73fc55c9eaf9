import itertools
import os
from collections.abc import Iterator

import pytest

from remote.bucket import Bucket
from remote.seaweed import Seaweed
from remote.servers import Proxy, serving

_numbers = itertools.count()


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Seaweed]:
    server = Seaweed(tmp_path_factory.mktemp("seaweed"))
    os.environ.update(server.environment)
    server.start()
    yield server
    server.kill()


@pytest.fixture(scope="session")
def _proxy(seaweed: Seaweed) -> Iterator[Proxy]:
    proxy = Proxy(seaweed.port)
    with serving(proxy.answer) as url:
        os.environ.update(AWS_ENDPOINT_URL=url, AWS_MAX_ATTEMPTS="1")
        yield proxy


@pytest.fixture
def proxy(_proxy: Proxy) -> Proxy:
    _proxy.reset()
    return _proxy


@pytest.fixture
def bucket(seaweed: Seaweed, proxy: Proxy) -> Bucket:
    """vocabc reaches it through the proxy, and the test directly."""
    return Bucket(seaweed.files, f"bucket/{next(_numbers)}")
