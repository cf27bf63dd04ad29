"""A small tokenizer program.

usage: eager_calls.py GRAPH RESULT.json
"""

import json
import os
import sys
from pathlib import Path

import python_calls
import tensorflow as tf

graph, result = map(Path, sys.argv[1:])
nodes = tf.compat.v1.GraphDef.FromString(graph.read_bytes()).node
model = next(node.attr["model"].s for node in nodes if node.op == "SentencepieceOp")
calls, batch = python_calls.Tokenizers(model).calls(), tf.constant(python_calls.SENTENCES)
calls["bert"] = tf.function(calls["bert"])
found = {name: python_calls.plain(call(batch)) for name, call in calls.items()}
result.write_text(json.dumps(found), "utf-8")
os._exit(0)
