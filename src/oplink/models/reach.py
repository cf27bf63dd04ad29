"""Which ops of a model can run when some of its tensors are fetched."""

from oplink.models import graphs
from oplink.models.read import Model
from oplink.models.signatures import Signature


def reached_ops(model: Model, signature: Signature) -> set[str]:
    """A function counts whole, so some of these may never run."""
    graph = graphs.parsed_graph(model.graph.form, model.data, model.is_text)
    nodes = {node.name: node for node in graph.node}
    functions = {one.signature.name: one.node_def for one in graph.library.function}
    fed = {port.tensor for port in signature.inputs}
    wanted, waiting, ops = [port.tensor for port in signature.outputs], [], set[str]()
    while wanted:
        tensor = wanted.pop()
        name, _, index = tensor.lstrip("^").partition(":")
        if fed.isdisjoint([tensor, f"{name}:{index or 0}"]) and name in nodes:
            waiting.append(nodes.pop(name))
            wanted += waiting[-1].input
    while waiting:
        node = waiting.pop()
        ops.add(node.op)
        called = (f.name for attr in node.attr for f in (attr.value.func, *attr.value.list.func))
        for name in (node.op, *called):
            waiting += functions.pop(name, ())
    return ops
