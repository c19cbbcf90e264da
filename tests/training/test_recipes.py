"""`fever train recipe`."""

import shlex

import pytest
from typer.main import get_command

from fever_pipeline.cli import program
from tests.support import ROOT, fever, read_rows, refusal, write_rows

pytestmark = pytest.mark.slow

TWO_STEPS = """
[[step]]
train = "verifier"
files = ["{rows}"]
flags = { dev = "{rows}", recipe = "fast", frozen = true, max-steps = 1, out = "{out}/first" }

[[step]]
train = "verifier"
files = ["{rows}"]
flags = { dev = "{rows}", init = "{out}/first", frozen = true, max-steps = 1, out = "{out}/second" }
"""


@pytest.mark.parametrize("recipe", sorted(ROOT.glob("recipes/*.toml")), ids=lambda path: path.stem)
def test_a_shipped_recipe_has_only_flags_that_the_trainer_knows(recipe):
    paths = [f"--path={name}=x" for name in ("fever", "general", "index", "answers")]
    lines = fever("train", "recipe", recipe, "--out=models", "--show", *paths).stdout.splitlines()
    assert len(lines) == recipe.read_text().count("[[step]]")
    for _, _, name, *arguments in map(shlex.split, lines):
        command = get_command(program()).commands["train"].commands[name]
        known = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert {each for each in arguments if each.startswith("--")} <= known


def test_steps_build_on_each_other_and_are_not_run_twice(tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", read_rows(ROOT / "data/contrast-dev.jsonl")[:8])
    (recipe := tmp_path / "recipe.toml").write_text(TWO_STEPS)
    command = ["train", "recipe", recipe, "--out", tmp_path]
    assert "--path rows=" in refusal(*command)
    fever(*command, f"--path=rows={rows}")
    assert (tmp_path / "second/model.safetensors").is_file()
    assert fever(*command, f"--path=rows={rows}").stderr == ""
