"""Reducing a real model's training step."""

from benchmarks.command import metered, run
from benchmarks.figure import Figure, Figures, Setting

FAULT = """
BACKWARD = torch.ops.aten.embedding_dense_backward.default
stock = decompositions[BACKWARD]
decompositions[BACKWARD] = lambda grad, ids, rows, _, scale: stock(grad, ids, rows, -1, scale)
"""
STEP = """\
import torch
from torch._inductor.decomposition import decompositions
from transformers import BertConfig, BertForMaskedLM
{fault}
config = BertConfig(
    vocab_size=50, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32,
    max_position_embeddings=16, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0,
    tie_word_embeddings=False,
)
model = BertForMaskedLM(config).train()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)


def forward(**batch):
    loss = model(**batch).loss
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    return loss.detach()


def inputs():
    ids = torch.randint(1, 50, (2, 10))
    ids[1, 7:] = 0
    return dict(input_ids=ids, attention_mask=ids.sign(), labels=torch.randint(1, 50, (2, 10)))
"""


def torch_training(setting: Setting) -> Figures:
    """A training step of a one-layer BERT from `transformers`, in which inductor's decomposition of
    the embedding's backward ignores the padding index. The CPU time is that of all processes. The
    baseline is `check` on the same step without the fault."""
    folder = setting.new_folder("bert")
    for name, fault in (("sound", ""), ("faulty", FAULT)):
        (folder / f"{name}.py").write_text(STEP.format(fault=fault))
    with metered() as checking:
        (test,) = run("check", folder / "sound.py", "--backend=torch")
    with metered() as reducing:
        (finding,) = run("reduce", folder / "faulty.py", "--backend=torch", "--out", folder / "bug")
    yield Figure("it is reduced to", f"{finding['title']}, {finding['nodes']} node")
    baseline = f"`check`: {checking.cpu_s:.0f} s, {test['verdict']}"
    yield Figure("CPU time of `reduce`", f"{reducing.cpu_s:.0f} s", baseline)
