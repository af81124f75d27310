"""Training steps, and finding the layer of a model that is at fault."""

import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.torch.program import TorchProgram

pytest.importorskip("torch")

QUICK = "torch:aot_eager"
BERT = """
import torch
from transformers import BertConfig, BertForMaskedLM

config = BertConfig(
    vocab_size=50, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32,
    hidden_dropout_prob=0, attention_probs_dropout_prob=0, max_position_embeddings=16,
)
model = BertForMaskedLM(config).train()
optimizer = torch.optim.AdamW(model.parameters())


def forward(factor, **batch):
    loss = model(**batch).loss
    loss.backward()
    if torch.compiler.is_compiling():
        model.bert.embeddings.position_embeddings.weight.grad *= factor
    optimizer.step()
    return loss.detach()


def inputs():
    return dict(factor={}, input_ids=torch.randint(50, (2, 9)), labels=torch.randint(50, (2, 9)))
"""
MODEL = """
import torch
from torch import nn


class Spoilt(nn.Module):
    def forward(self, x):
        faulty = torch.compiler.is_compiling()
        return {}


def block(activation):
    return nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8), activation)


def inputs():
    return (torch.randn(4, 8),)


model = nn.Sequential(block(nn.ReLU()), block(Spoilt()), block(nn.GELU()))
"""
STEP = """optimizer = torch.optim.SGD(model.parameters(), lr=0.1)


def forward(x):
    model(x).square().mean().backward()
    optimizer.step()
    optimizer.zero_grad()
"""
IN_THE_GRADIENT = "x + (x - x.detach()) * faulty"


@pytest.mark.parametrize(
    ("factor", "kind"), [(1 + 2**-23, "ok"), pytest.param(1.01, "wrong", marks=pytest.mark.slow)]
)
def test_a_training_step_of_bert_is_judged(workers, factor, kind):
    pytest.importorskip("transformers")
    verdict = NUMERIC.test(
        Trial(TorchProgram(BERT.format(factor)), workers), parse_spec(QUICK)
    ).verdict
    assert verdict.kind == kind and verdict.share_judged > 0.9


@pytest.mark.parametrize(
    ("result", "ending", "tensor"),
    [
        pytest.param("x + faulty", "forward = model", "result", marks=pytest.mark.slow),
        (IN_THE_GRADIENT, STEP, "gradient"),
    ],
)
def test_locating_names_the_layer(tensorsmith, tmp_path, result, ending, tensor):
    (tmp_path / "model.py").write_text(MODEL.format(result) + ending)
    done = tensorsmith("check", tmp_path / "model.py", "--backend", QUICK, "--locate", "--json")
    place = done.lines[0]["located"]
    assert (place["node"], place["tensor"], place["unseen"]) == ("model[1][2]", tensor, 0)


@pytest.mark.slow
def test_a_training_step_reduces_to_the_layer_whose_gradient_is_wrong(tensorsmith, tmp_path):
    (tmp_path / "step.py").write_text(MODEL.format(IN_THE_GRADIENT) + STEP)
    done = tensorsmith("reduce", "step.py", "--backend", QUICK, "--out=bug", "--json", cwd=tmp_path)
    source = (tmp_path / "bug/program.py").read_text()
    assert done.lines[0]["marks"] == [] and "SGD" not in source and "Linear" not in source
