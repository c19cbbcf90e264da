"""Which pretrained encoder to run, and what a running one offers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from fever_pipeline.core.digest import digest
from fever_pipeline.models.hub import model_folder

if TYPE_CHECKING:
    from numpy.typing import NDArray

MINILM = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEBERTA = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
DEBERTA_LARGE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
DEBERTA_XSMALL = "cross-encoder/nli-deberta-v3-xsmall"
BERT_BASE = "google-bert/bert-base-uncased"
PINNED_REVISIONS = {
    MINILM: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    DEBERTA: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    BERT_BASE: "86b5e0934494bd15c9632b12f734a8a67f723594",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    DEBERTA_LARGE: "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    DEBERTA_XSMALL: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
_DOWNLOAD_MB = {MINILM: 92, DEBERTA: 378, DEBERTA_LARGE: 879, DEBERTA_XSMALL: 292}
_FILES = ["config.json", "model.safetensors", "tokenizer.json"]

Pair = tuple[str, str]
"""(claim, evidence). Either may be empty, and then the other is encoded alone."""


class NodeTokens(NamedTuple):
    """One sequence of tokens. `nodes` is i + 1 for a token of the i-th sentence, and else 0."""

    ids: tuple[int, ...]
    type_ids: tuple[int, ...]
    nodes: tuple[int, ...]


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
        return model_folder(self.name, self.revision, _FILES, [], _DOWNLOAD_MB.get(self.name))

    @property
    def fingerprint(self) -> str:
        if self.revision:
            return digest(asdict(self))
        files = [(self.folder() / file).stat() for file in _FILES]
        return digest(asdict(self), [(file.st_size, file.st_mtime_ns) for file in files])


class Encoder(Protocol):
    @property
    def width(self) -> int: ...

    def encode(self, pairs: Sequence[Pair]) -> "NDArray[Any]":
        """One float32 row of `width` numbers for each pair: its [CLS] state."""

    def encode_nodes(self, sequences: Sequence[NodeTokens]) -> list["NDArray[Any]"]:
        """For each sequence, a row for [CLS] and then the mean of each sentence's tokens."""
