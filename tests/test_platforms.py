"""Hardware and systems that the tests do not run on, through stand-ins for how they behave."""

import configparser
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
import torch

from fever_pipeline import FeverError
from fever_pipeline.core.storage import write_text
from fever_pipeline.formats.destinations import check_destinations
from fever_pipeline.models import devices, runtime
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import MINILM, EncoderSpec
from fever_pipeline.models.torch_encoder import TorchEncoder
from tests.support import ROOT


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(runtime, "_may_have_gpu", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    devices.chosen_device.cache_clear()
    yield
    devices.chosen_device.cache_clear()


def test_a_card_that_torch_has_no_kernels_for_leaves_the_work_to_the_cpu(gpu, monkeypatch, caplog):
    error = RuntimeError("CUDA error: no kernel image is available for execution on the device")
    monkeypatch.setattr(torch, "ones", raising(error))
    assert Runtime("auto").torch_device() == "cpu"
    assert "no kernel image" in caplog.text
    with pytest.raises(FeverError, match=r"no kernel image.*--device cpu"):
        Runtime("cuda").torch_device()


def test_a_model_that_does_not_fit_the_card_is_a_clear_error(gpu, monkeypatch):
    monkeypatch.setattr(devices, "_fault", lambda _: None)
    monkeypatch.setattr(TorchEncoder, "to", raising(torch.OutOfMemoryError()))
    with pytest.raises(FeverError, match=r"no room for.*--device cpu"):
        Runtime("cuda").load(EncoderSpec.pinned(MINILM), {})


def test_an_apple_gpu_is_used_only_when_asked_for(gpu, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(devices, "_fault", lambda _: None)
    assert [Runtime(device).torch_device() for device in ("auto", "mps")] == ["cpu", "mps"]


def test_two_threads_never_use_an_apple_gpu_at_once(monkeypatch):
    encoder, busy = TorchEncoder(EncoderSpec.pinned(MINILM), {}), threading.Lock()
    monkeypatch.setattr(type(encoder.transformer), "device", torch.device("mps"))

    def nodes(*_):
        assert busy.acquire(blocking=False)
        time.sleep(0.05)
        busy.release()
        return []

    monkeypatch.setattr(encoder, "nodes", nodes)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(encoder.encode_nodes, [[], []])) == [[], []]


def test_ray_does_not_count_apple_silicon_as_a_gpu(monkeypatch):
    import ray
    import ray.data

    from fever_pipeline.pipeline.ray_engine import _connect

    asked = {}
    monkeypatch.setattr(ray, "init", lambda *_, **options: asked.update(options))
    monkeypatch.setattr(sys, "platform", "darwin")
    _connect(None)
    assert asked["num_gpus"] == 0


def test_training_on_cards(monkeypatch, tmp_path):
    from fever_pipeline.training import job

    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation
    )
    assert job._fastest_precision("cuda") == "fp16"
    training = job.Job([], [], None, "cpu", "no")
    assert training.accelerator.init_handler.timeout > timedelta(days=1)
    monkeypatch.setattr(job, "train_selector", raising(torch.OutOfMemoryError()))
    with pytest.raises(FeverError, match="--accumulation"):
        training.train_selector(None, tmp_path)


@pytest.mark.slow
def test_nothing_needs_a_compiler_on_rhel_8_or_debian_11(tmp_path):
    """sqlitedict is pure Python without a wheel, and torch's are too large to fetch for this."""
    (setup := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    listed = setup["options"]["install_requires"].strip().splitlines()
    needed = [each for each in listed if not each.startswith(("torch", "sqlitedict"))]
    systems = ["manylinux2014_x86_64", *(f"manylinux_2_{n}_x86_64" for n in range(17, 29))]
    flags = ["--no-deps", "--only-binary=:all:", *(f"--platform={each}" for each in systems)]
    command = [sys.executable, "-m", "pip", "download", "--dest", tmp_path, *flags, *needed]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_an_output_that_is_open_in_excel_is_found_at_the_start_or_kept_beside_it(
    monkeypatch, tmp_path
):
    (out := tmp_path / "out.csv").write_text("old")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", raising(PermissionError(13, "Permission denied")))
        with pytest.raises(FeverError, match=r"out\.csv is open in another program"):
            check_destinations({"--out": out}, [])
    monkeypatch.setattr(Path, "replace", raising(PermissionError(13, "Access is denied")))
    with pytest.raises(FeverError, match=r"out \(2\)\.csv"):
        write_text(out, "new")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {
        "out.csv": "old",
        "out (2).csv": "new",
    }
