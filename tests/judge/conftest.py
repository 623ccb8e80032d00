import pytest

from goalward.models.endpoint import EndpointModel
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def server():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
async def model(server):
    model = EndpointModel(server.url, "judge", None, 60)
    yield model
    await model.close()
