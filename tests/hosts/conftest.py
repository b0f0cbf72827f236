from collections.abc import Iterator

import pytest

from model import Model


@pytest.fixture
def model() -> Iterator[Model]:
    """The hosts are other people's programs, so they run only where loopback is all there is."""
    with open("/proc/net/route") as routes:
        assert len(routes.readlines()) <= 1, "run these tests with .ci/hosts"
    with Model() as served:
        yield served
        served.shutdown()
