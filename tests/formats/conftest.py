import pytest
from readers import EAGER


@pytest.fixture
def eager(monkeypatch):
    for setting in EAGER:
        monkeypatch.setattr(*setting)
