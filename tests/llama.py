"""A real llama.cpp server with a tiny model, which proves the protocol and not accuracy."""

import json
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from tests.support import wait_until
from tests.wikis import free_port, require

_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"


def write_gguf(path):
    """conda-forge's llama.cpp comes without its converter."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    files = ["config.json", "tokenizer*.json", "model.safetensors"]
    folder = Path(snapshot_download(_MODEL, revision=_REVISION, allow_patterns=files))
    config, words = (
        json.loads((folder / n).read_bytes()) for n in ("config.json", "tokenizer.json")
    )
    heads = {"q": config["num_attention_heads"], "k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q"])
    writer.add_head_count_kv(heads["k"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    vocabulary, marks = words["model"]["vocab"], {each["id"] for each in words["added_tokens"]}
    kinds = gguf.TokenType.NORMAL, gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([kinds[n in marks] for n in range(len(vocabulary))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in load_file(folder / "model.safetensors").items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring rows, and transformers the halves of a head.
            count = heads[name.split(".")[-2][0]]
            weight = (
                weight.view(count, 2, -1, weight.shape[1]).transpose(1, 2).reshape(weight.shape)
            )
        values = weight.half() if weight.dim() > 1 else weight.float()
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), values.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def llama_server(model, *flags):
    require(shutil.which("llama-server"), "llama.cpp")
    port = free_port()
    command = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(port), *flags]

    def is_ready():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health").ok

    with subprocess.Popen([*command, "--log-disable"], stderr=subprocess.PIPE) as process:
        try:
            wait_until(is_ready, process)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
