"""Which pretrained encoder to run, and what it is given."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.models.hub import model_folder

if TYPE_CHECKING:
    from numpy.typing import NDArray

MINILM = "cross-encoder/ms-marco-MiniLM-L6-v2"
MINILM_L4 = "cross-encoder/ms-marco-MiniLM-L4-v2"
MINILM_L2 = "cross-encoder/ms-marco-MiniLM-L2-v2"
DEBERTA = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
DEBERTA_LARGE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
DEBERTA_ZERO_SHOT = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
DEBERTA_XSMALL = "cross-encoder/nli-deberta-v3-xsmall"
MDEBERTA = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
BERT_BASE = "google-bert/bert-base-uncased"
PINNED_REVISIONS = {
    MINILM: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    MINILM_L4: "777b2f369bc1c2f850df8bd367ed1654bda4497b",
    MINILM_L2: "1b5cd67b15209f24824c50370e0397743aa9b787",
    DEBERTA: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    BERT_BASE: "86b5e0934494bd15c9632b12f734a8a67f723594",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    MDEBERTA: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    DEBERTA_LARGE: "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    DEBERTA_ZERO_SHOT: "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2",
    DEBERTA_XSMALL: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
_DOWNLOAD_MB = {
    MINILM: 92,
    MINILM_L4: 78,
    MINILM_L2: 63,
    DEBERTA: 378,
    DEBERTA_LARGE: 879,
    DEBERTA_ZERO_SHOT: 879,
    DEBERTA_XSMALL: 292,
    MDEBERTA: 574,
}
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
_PATTERNS = ["config.json", "tokenizer.json", _WEIGHTS, _SHARD_INDEX, "model-*.safetensors"]

_DEBERTA_V3 = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "type_vocab_size": 0,
}

Pair = tuple[str, str]
"""(claim, evidence). Either may be empty, and then the other is encoded alone."""


class NodeTokens(NamedTuple):
    """One sequence of tokens. `nodes` is i + 1 for a token of the i-th sentence, and else 0;
    it is empty if only [CLS] is wanted.
    `with_tokens` asks for every token's state as well as the nodes'."""

    ids: tuple[int, ...]
    type_ids: tuple[int, ...]
    nodes: tuple[int, ...] = ()
    with_tokens: bool = False


@dataclass(frozen=True)
class EncoderSpec:
    """`evidence_tokens` is where evidence is cut; a claim never is."""

    name: str
    revision: str | None = None
    claim_first: bool = False
    evidence_tokens: int = 256

    @classmethod
    def pinned(cls, name: str, **settings: Any) -> "EncoderSpec":
        """A spec that will find the same weights later, and from another folder."""
        if Path(name).is_dir():
            return cls(str(Path(name).resolve()), **settings)
        return cls(name, PINNED_REVISIONS.get(name) or cls(name).folder().name, **settings)

    def folder(self) -> Path:
        return model_folder(
            self.name, self.revision, _files, _PATTERNS, _DOWNLOAD_MB.get(self.name)
        )

    def published(self, names: Collection[str]) -> dict[str, "NDArray[Any]"]:
        """Those of these tensors that the encoder was published with, as float32."""
        import ml_dtypes  # noqa: F401 (it teaches numpy bfloat16)
        from safetensors import safe_open

        folder = self.folder()
        found: dict[str, NDArray[Any]] = {}
        for file in _weight_files(folder):
            with safe_open(folder / file, "np") as weights:
                stored = set(weights.keys())
                found |= {n: weights.get_tensor(n).astype("float32") for n in names if n in stored}
        return found

    @property
    def fingerprint(self) -> str:
        if self.revision:
            return digest(asdict(self))
        files = [(self.folder() / file).stat() for file in _files(self.folder())]
        return digest(asdict(self), [(file.st_size, file.st_mtime_ns) for file in files])


def is_deberta_v3(config: Mapping[str, Any]) -> bool:
    """Whether an encoder's config is of the one kind of DeBERTa that we have written out."""
    is_v3 = _DEBERTA_V3.items() <= config.items() and not config.get("conv_kernel_size")
    return is_v3 and "c2p" in config["pos_att_type"] and "p2c" in config["pos_att_type"]


def _files(folder: Path) -> list[str]:
    return ["config.json", *_weight_files(folder), "tokenizer.json"]


def _weight_files(folder: Path) -> list[str]:
    if (folder / _WEIGHTS).is_file() or not (folder / _SHARD_INDEX).is_file():
        return [_WEIGHTS]
    try:
        return sorted(set(json.loads((folder / _SHARD_INDEX).read_bytes())["weight_map"].values()))
    except (ValueError, KeyError) as error:
        raise FeverError(f"{folder / _SHARD_INDEX} is damaged. Save the model again.") from error
