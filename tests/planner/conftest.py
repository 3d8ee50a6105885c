import pytest


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from tests.planner.encoders import character_encoder

    return character_encoder(tmp_path_factory.mktemp("encoder"))
