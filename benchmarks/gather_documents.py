"""Gathers three collections that nothing was trained or tuned on, for `benchmarks.documents`.

They are Debian's licence texts, the manual inside npm 11, and the descriptions of the Python
packages installed here. Claims whose deciding words are not in this machine's versions are left
out.
"""

import shutil
import subprocess
from importlib.metadata import metadata
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.harness import read, write
from fever_pipeline.text.normal_forms import name_key

_CLAIMS = Path(__file__).parent / "untuned-claims.jsonl"
_LICENCES = "Apache-2.0 Artistic BSD CC0-1.0 GFDL-1.3 GPL-2 GPL-3 LGPL-2.1 LGPL-3 MPL-1.1 MPL-2.0"
_PACKAGES = "accelerate defusedxml platformdirs psutil rank-bm25 sqlitedict tqdm typer uvicorn"


def main(out: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    (out / "licences").mkdir(parents=True)
    for name in _LICENCES.split():
        shutil.copyfile(Path("/usr/share/common-licenses", name), out / f"licences/{name}.txt")
    modules = subprocess.run(["npm", "root", "-g"], capture_output=True, text=True, check=True)
    shutil.copytree(Path(modules.stdout.strip(), "npm/docs/content/commands"), out / "npm")
    (out / "packages").mkdir()
    for name in _PACKAGES.split():
        fields = metadata(name).json
        suffix = "md" if "markdown" in fields.get("description_content_type", "") else "rst"
        (out / f"packages/{name}.{suffix}").write_text(str(fields["description"]), "utf-8")

    def is_decided(row: dict[str, str]) -> bool:
        (path,) = (out / row["collection"]).glob(f"{row['file']}.*")
        return all(name_key(quote) in name_key(path.read_text("utf-8")) for quote in row["quotes"])

    rows = read(_CLAIMS)
    kept = [row for row in rows if not row["quotes"] or is_decided(row)]
    write(out / "claims.jsonl", kept)
    print(f"{len(kept)} claims; left out: {[row['id'] for row in rows if row not in kept]}")


if __name__ == "__main__":
    typer.run(main)
