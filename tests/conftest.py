import os
import signal

import pytest

from fever_pipeline import Pipeline
from tests.browser import browser, driver, page, server, slow_server  # noqa: F401 (fixtures)
from tests.support import DEMO_CLAIMS, ROOT, read_rows
from tests.wikis import real_wiki, stub_server  # noqa: F401 (fixtures)


@pytest.fixture(scope="session", autouse=True)
def exported_models(tmp_path_factory):
    """All tests share one export of the models, and none touches the user's own state."""
    home = tmp_path_factory.mktemp("session-home")
    (home / "onnx").mkdir()
    os.environ["FEVER_HOME"] = str(home)
    os.environ["PYTHONPATH"] = str(ROOT)
    os.environ.pop("FEVER_CONTACT", None)
    # Started in the background, a shell ignores Ctrl-C, and the processes under test would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return home / "onnx"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, exported_models):
    folder = tmp_path_factory.mktemp("home")
    (folder / "onnx").symlink_to(exported_models)
    monkeypatch.setenv("FEVER_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def pipeline(exported_models):
    """The real default models on the demo corpus."""
    loaded = Pipeline(cache=False)
    loaded.load()
    return loaded


@pytest.fixture(scope="session")
def demo_rows():
    return read_rows(DEMO_CLAIMS)


@pytest.fixture(scope="session")
def demo_results(pipeline, demo_rows):
    return list(pipeline.run(row["claim"] for row in demo_rows))
