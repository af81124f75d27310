"""Losses. ONNX defines both by a function body."""

from tensorsmith.graphgen.onnx.accuracy import INLINED
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import MODERATE, Domain, between


@operator("NegativeLogLikelihoodLoss", None, INLINED, weight=0.6)
@operator("SoftmaxCrossEntropyLoss", None, INLINED, weight=0.6)
def _loss(site: Site) -> tuple[Shape, ...]:
    scores = site.operand(rank=range(2, 5), domain=MODERATE).shape
    batch, classes, *space = scores
    ignored = site.option("ignore_index", -1, 0, 1)
    labels = between(-1 if ignored == -1 else 0, site.at_most(classes) - 1)
    site.operand(shape=[batch, *space], domain=labels)
    site.optional_operand(site.schema.inputs[2], shape=[classes], domain=Domain(0.25, 4))
    loss = [batch, *space] if site.option("reduction", "none", "sum", "mean") == "none" else []
    return (loss, scores) if site.schema.output_types[1:] and site.chance(0.3) else (loss,)
