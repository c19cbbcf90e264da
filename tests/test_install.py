"""Installed as users install it, and run from another folder."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_check_works_once_installed(route, tmp_path):
    def run(*command, **options):
        return subprocess.run(
            command, check=True, stdout=subprocess.PIPE, text=True, cwd=tmp_path, **options
        ).stdout

    checkout, site = tmp_path / "checkout", tmp_path / "site"
    shutil.copytree(
        ROOT / "fever_pipeline",
        checkout / "fever_pipeline",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for name in ("setup.cfg", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    if route == "wheel":
        run(sys.executable, "-m", "build", "--wheel", checkout)
        (source,) = (checkout / "dist").glob("*.whl")
    else:
        for step in (["init"], ["add", "."], ["commit", "-m", "Release"]):
            run(
                "git",
                "-C",
                checkout,
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@example.org",
                *step,
            )
        source = f"git+{checkout.as_uri()}"
    # The dependencies are this environment's; the package must be the installed copy.
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source)
    environment = os.environ | {"PYTHONPATH": str(site)}
    assert str(site) in run(
        sys.executable, "-c", "import fever_pipeline as f; print(f.__file__)", env=environment
    )
    assert "SUPPORTS" in run(
        site / "bin/fever", "check", "Mars has two moons.", "--html", "page.html", env=environment
    )
    assert "Phobos" in (tmp_path / "page.html").read_text("utf-8")
