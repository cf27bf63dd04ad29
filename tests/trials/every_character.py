"""Characters through every op that depends on Unicode, on Linux and on Windows."""

import gzip
import random
import re
import sys
import unicodedata
from functools import cached_property

from support.linux_tensorflow import REFERENCE, linux_python
from support.tools import oplink

from oplink.bundles.finished import unpack_libraries
from oplink.catalog import lookup
from oplink.compare import reference
from oplink.hosts import provide
from oplink.hosts.plan import Step, follow, load_step
from oplink.resources import RECIPES
from oplink.routes.adapter.unicode_tables import read_tables
from trials.graphs import Graph, Node, Output, read_definitions, recorded_constant, scalar, vector
from trials.sides import Side

TEXT = RECIPES / "tensorflow-text"
EVERY = [point for point in range(sys.maxunicode + 1) if not 0xD800 <= point < 0xE000]
# They hold every code point on which two of the sets of tables differ.
_CHANGED = (
    *((0, 0x3400), (0x4DB0, 0x4E00), (0x9FE0, 0xAC00), (0xF900, 0x20000)),
    *((0x2A6D0, 0x2A6E0), (0x2B730, 0x2B740), (0x2EBF0, 0x2EE60), (0x30000, 0x323B0)),
)
CHANGED = [point for span in _CHANGED for point in range(*span)]
ROW = 64
"""The characters that share a string, since many short strings are slow under Wine."""
FORMS = (b"NFC", b"NFD", b"NFKC", b"NFKD")
# One release of each set of tables: its Python, unless any serves, and what it needs.
RELEASES = {
    "2.7": ("3.8", "tensorflow==2.7.4", "tensorflow-text==2.7.3", "numpy<1.24"),
    "2.13": ("3.8", "tensorflow==2.13.1", "tensorflow-text==2.13.0"),
    "2.18": ("3.11", "tensorflow==2.18.0", "tensorflow-text==2.18.1"),
    "2.20": ("3.11", "tensorflow==2.20.0", "tensorflow-text==2.20.1", "numpy<2.5"),
    "2.22": (None, *REFERENCE),
}


class Host:
    def __init__(self, runner, libraries, cache):
        self.runner, self.cache = runner, cache
        self.loads = [load_step(path, runner) for path in libraries]

    @cached_property
    def definitions(self):
        with self.cache.scratch() as work:
            lists = [outcome.outputs[0] for outcome in follow(self.runner, self.loads, work)]
        return read_definitions(b"".join(lists))

    def run(self, graphs):
        """For each, its outputs as serialized tensors, or else None if it fails."""
        with self.cache.scratch() as work:
            steps = []
            for number, (graph, fetches) in enumerate(graphs):
                (work / f"graph{number}").write_bytes(graph)
                steps.append(Step("a graph", ("graph", f"graph{number}", "", ",".join(fetches))))
            outcomes = follow(self.runner, self.loads + steps, work)[len(self.loads) :]
        return [None if outcome.error else outcome.outputs for outcome in outcomes]


def on_linux(minor, cache):
    version, *requirements = RELEASES[minor]
    base = reference.linux_interpreter(version, cache) if version else sys.executable
    side = Side.in_linux_python(linux_python(*requirements, base=base), cache)
    return Host(side.runner, side.libraries, cache)


def on_windows(minor, folder, cache):
    """On a core of the release's own version, since the cores' own Unicode ops differ too."""
    host = lookup.wheel_core(minor)
    oplink("build", "--host", host.name, "--from", "adapter", "--no-verify", "--out", folder)
    libraries = unpack_libraries(next(folder.glob("*.zip")), folder / "unpacked")
    runner = provide.start_host(host, "windows-x86_64", provide.own_core(host, cache), cache)
    return Host(runner, libraries.values(), cache)


def _graph(node, definitions):
    graph = Graph(definitions)
    fetches = graph.run(node, [None] * len(node.flat_inputs), in_branch=False)
    return graph.serialized(), fetches


def differing(linux, windows, nodes):
    """The names of the nodes whose outputs are not the same bytes. Linux must answer each."""
    graphs = [_graph(node, windows.definitions) for node in nodes.values()]
    right, found = linux.run(graphs), windows.run(graphs)
    assert None not in right, list(nodes)[right.index(None)]
    return [name for name, one, other in zip(nodes, right, found, strict=True) if one != other]


def _texts(texts):
    return vector("string", [text.encode() for text in texts])


def _split(texts, pattern):
    return Node("RegexSplitWithOffsets", [texts, *[scalar("string", pattern.encode())] * 2])


def patterns(windows):
    """A few patterns that together tell each character's script, category and case."""
    (writes,) = read_tables(TEXT / "unicode" / "re2-15.1.json.gz").writes.values()
    words = re.findall(rb"(?<![A-Za-z_])[A-Z][A-Za-z_]*(?=\0)", writes[max(writes)])
    names = sorted({word.decode() for word in words})
    tries = [_graph(_split(_texts(["a"]), rf"\p{{{n}}}"), windows.definitions) for n in names]
    # Linux's 2.7 crashes on a name that it lacks, so only Windows is asked.
    known = [name for name, outputs in zip(names, windows.run(tries), strict=True) if outputs]
    assert len(known) > 180
    found = [r"(?i)\p{Lu}", r"(?i)\p{Ll}"]
    # A character is in one group of each kind, so each pattern gives one bit of its number.
    for size in (1, 2, 3):
        kind = [name for name in known if (3 if name == "Yi" else min(len(name), 3)) == size]
        for bit in range(len(kind).bit_length()):
            chosen = (name for number, name in enumerate(kind, 1) if number >> bit & 1)
            found.append("[" + "".join(rf"\p{{{name}}}" for name in chosen) + "]+")
    return found


def characters(points, regexes):
    """Each of the characters through each op, alone or between those that show its properties."""
    letters = list(map(chr, points))

    def rows(template):
        parts = [template.replace("_", letter) for letter in letters]
        return ["".join(parts[at : at + ROW]) for at in range(0, len(parts), ROW)]

    nodes = {pattern[:40]: _split(_texts(rows("_")), pattern) for pattern in regexes}
    for template in ("_ ", "a\u0301_\u0316 "):
        texts = _texts(rows(template))
        nodes[f"fold {template!a}"] = Node("CaseFoldUTF8", [texts])
        for form in FORMS:
            attrs = {"normalization_form": form}
            nodes[f"{form.decode()} {template!a}"] = Node("NormalizeUTF8", [texts], attrs)
    for op, template in (("UnicodeScript", "_"), ("UnicodeScript", "a_._"), ("Whitespace", "a_")):
        values = [ord(letter) for row in rows(template) for letter in row]
        inputs = [vector("int32", values), vector("int64", [0, len(values)])]
        attrs = {"keep_whitespace": False} if op == "UnicodeScript" else {}
        nodes[f"{op} {template}"] = Node(f"{op}TokenizeWithOffsets", inputs, attrs)
    nodes["sentences"] = Node("SentenceFragmentsV2", [_texts(rows("a_ B c._ D e. _ f "))])
    nodes["fragments"] = _fragments([word for c in letters for word in ("a", c, "B", ".", c, "C")])
    nodes["fast wordpiece"] = Node(
        "FastWordpieceTokenizeWithOffsets", [_texts(rows("a_b ")), _wordpiece_model()]
    )
    labels = [vector("int32", [0, 1, 1] * len(letters))]
    labels.append(vector("int32", [*range(0, 3 * len(letters), 3 * ROW), 3 * len(letters)]))
    attrs = {"force_split_at_break_character": True}
    nodes["split merge"] = Node(
        "SplitMergeTokenizeWithOffsets", [_texts(rows("a_b")), *labels], attrs
    )
    return nodes


def _fragments(words):
    places = [vector("int64", range(at, len(words) + at)) for at in (0, 1)]
    lengths, none = vector("int64", [6] * (len(words) // 6)), vector("int64", [0] * len(words))
    attrs = {"input_encoding": b"UTF-8"}
    return Node("SentenceFragments", [lengths, *places, _texts(words), none], attrs)


def _wordpiece_model():
    graph = gzip.decompress((TEXT / "answers/2.22.0/fast-wordpiece-unicode-16.pb.gz").read_bytes())
    return recorded_constant(graph, "FastWordpieceTokenizeWithOffsets", 1)


def mixtures(seed, count, *, maps_decomposed):
    """Marks, letters that decompose or compose, and invalid bytes, through normalization."""
    dice, letters = random.Random(seed), [chr(point) for point in CHANGED]
    composing = (range(0x11382, 0x113C9), range(0x1611E, 0x1612A), range(0x16D63, 0x16D6B))
    newer = (range(0x1ABF, 0x1ACF), range(0x105C9, 0x105E5), range(0x10780, 0x107BB))
    kinds = [
        [c for c in letters if unicodedata.combining(c)],
        [c for c in letters if unicodedata.decomposition(c)],
        [c for c in letters if unicodedata.category(c) in ("Mn", "Mc")],
        list("aeAo \u1100\u1161\u11a8\uac00\uac01\u0334\u0f73\u0344\u0345"),
        # What Unicode 16 composes, some of it in both directions, and its other new mappings.
        *([chr(point) for span in spans for point in span] for spans in (composing, newer)),
    ]
    pools = [[letter.encode() for letter in kind] for kind in kinds]
    pools.append(
        [b"\xff", b"\xcc", b"\x81", b"\xe3\x81", b"\xed\xa0\x80", b"\xf0\x9f", b"\xc0\x80"]
    )
    rows = []
    for _ in range(count):
        used = dice.sample(pools, dice.randint(1, 4))
        rows.append(b"".join(dice.choice(dice.choice(used)) for _ in range(dice.randint(0, 12))))
    texts = vector("string", rows)
    nodes = {"mixed fold": Node("CaseFoldUTF8", [texts])}
    places = vector("int64", [place for _ in rows for place in range(24)])
    splits = vector("int64", range(0, 24 * count + 1, 24))
    for form in FORMS:
        name, attrs = f"mixed {form.decode()}", {"normalization_form": form}
        nodes[name] = Node("NormalizeUTF8", [texts], attrs)
        if maps_decomposed or form.endswith(b"C"):
            nodes[f"{name} with a map"] = mapped = Node(
                "NormalizeUTF8WithOffsetsMap", [texts], attrs
            )
            inputs = [Output(mapped, 1, "variant"), places, splits]
            nodes[f"{name} offsets"] = Node("FindSourceOffsets", inputs)
    return nodes
