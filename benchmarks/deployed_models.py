"""Models as people deploy them, from Hugging Face or converted with the usual tools."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx

MINILM = "Xenova/all-MiniLM-L6-v2"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def _downloaded(repository: str, file: str) -> str:
    from huggingface_hub import hf_hub_download

    return str(hf_hub_download(repository, file))


def _minilm(folder: Path, file: str = "model.onnx") -> None:
    (folder / "model.onnx").symlink_to(_downloaded(MINILM, f"onnx/{file}"))


def _float16(folder: Path) -> None:
    from onnxruntime.transformers.onnx_model import OnnxModel

    model = OnnxModel(onnx.load(_downloaded(MINILM, "onnx/model.onnx")))
    model.convert_float_to_float16(keep_io_types=True)
    model.save_model_to_file(str(folder / "model.onnx"))


def _int4(folder: Path) -> None:
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    model = onnx.load(_downloaded(MINILM, "onnx/model.onnx"))
    quantiser = MatMulNBitsQuantizer(model, block_size=32, is_symmetric=True)
    quantiser.process()
    quantiser.model.save_model_to_file(str(folder / "model.onnx"))


def _optimised(folder: Path) -> None:
    from onnxruntime.transformers.optimizer import optimize_model

    path = _downloaded(MINILM, "onnx/model.onnx")
    optimize_model(path, "bert", 12, 384).save_model_to_file(str(folder / "model.onnx"))


def _piper(folder: Path) -> None:
    (folder / "model.onnx").symlink_to(_downloaded("rhasspy/piper-voices", VOICE))
    phonemes = np.array([[1, 0, 20, 0, 59, 0, 24, 0, 120, 0, 27, 0, 100, 0, 2]])
    lengths, scales = np.array([phonemes.size]), np.array([0, 1, 0], np.float32)
    np.savez(folder / "inputs.npz", input=phonemes, input_lengths=lengths, scales=scales)


def _distilgpt2(folder: Path) -> None:
    """Two new tokens, after five that are in the cache."""
    import torch
    from safetensors.torch import load_file
    from torch.nn import functional as F

    weights = load_file(_downloaded("distilbert/distilgpt2", "model.safetensors"))

    def layer(x: Any, name: str) -> Any:
        weight, bias = (weights[f"transformer.{name}.{part}"] for part in ("weight", "bias"))
        return x @ weight + bias if weight.ndim == 2 else F.layer_norm(x, [768], weight, bias)

    class Decoder(torch.nn.Module):
        def forward(self, ids: Any, *past: Any) -> Any:
            seen, tokens = past[0].shape[2], weights["transformer.wte.weight"]
            places = torch.arange(seen + ids.shape[1])
            x, present = tokens[ids] + weights["transformer.wpe.weight"][places[seen:]], []
            for n in range(6):
                mixed = layer(layer(x, f"h.{n}.ln_1"), f"h.{n}.attn.c_attn")
                q, *new = (y.reshape(1, -1, 12, 64).transpose(1, 2) for y in mixed.split(768, 2))
                present += [torch.cat([past[2 * n + k], y], 2) for k, y in enumerate(new)]
                mask = places <= places[seen:, None]
                y = F.scaled_dot_product_attention(q, present[-2], present[-1], mask)
                x = x + layer(y.transpose(1, 2).reshape(1, -1, 768), f"h.{n}.attn.c_proj")
                y = F.gelu(layer(layer(x, f"h.{n}.ln_2"), f"h.{n}.mlp.c_fc"), approximate="tanh")
                x = x + layer(y, f"h.{n}.mlp.c_proj")
            return layer(x, "ln_f") @ tokens.T, *present

    _, *cache = Decoder()(
        torch.tensor([[464, 3290, 318, 257, 922]]), *torch.zeros(12, 1, 12, 0, 64)
    )
    inputs = {"input_ids": torch.tensor([[1545, 290]])} | {
        f"past{k}": y for k, y in enumerate(cache)
    }
    names = {
        "input_names": list(inputs),
        "output_names": ["logits", *map("present{}".format, range(12))],
    }
    torch.onnx.export(
        Decoder(), tuple(inputs.values()), folder / "model.onnx", dynamo=False, **names
    )
    np.savez(folder / "inputs.npz", **{name: x.numpy() for name, x in inputs.items()})


# Each writes a CASE into a folder.
MODELS: dict[str, Callable[[Path], None]] = {
    "MiniLM, float32": _minilm,
    "MiniLM, float16": _float16,
    "MiniLM, int8": lambda folder: _minilm(folder, "model_quantized.onnx"),
    "MiniLM, int4": _int4,
    "MiniLM, optimised": _optimised,
    "distilgpt2, with a cache": _distilgpt2,
    "piper, with no noise": _piper,
}
