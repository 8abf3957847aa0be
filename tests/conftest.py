import signal
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings
from support.browser import launch_chromium
from support.editing import EditorFactory

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A background job ignores SIGINT, and the subprocesses of the Ctrl-C tests would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def isolate_cache_directory(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))  # for wider fixtures
        patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path_factory.mktemp("appdata")))
        yield


@pytest.fixture(autouse=True)
def unset_default_word_lists(monkeypatch, tmp_path_factory):
    monkeypatch.delenv("CPFILL_WORDS", raising=False)
    data_directory = tmp_path_factory.getbasetemp() / f"data-{uuid4().hex}"  # created on first use
    monkeypatch.setenv("XDG_DATA_HOME", str(data_directory))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(data_directory))  # Windows ignores XDG
    # No test or example may download from the real addresses.
    monkeypatch.setattr("cpfill.formats.wordlists.install.DEFAULT_SOURCES", ())


@pytest.fixture(params=["auto", "sat", "cpsat", "backtrack"])
def engine(request):
    """The name of each engine that supports every puzzle type."""
    return request.param


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as instance:
        yield instance


@pytest.fixture
def editors(tmp_path, monkeypatch):
    """A factory of editors that run, and store their snapshots, in `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    with EditorFactory() as factory:
        yield factory
