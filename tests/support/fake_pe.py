"""Small made-up DLLs, for the edge cases that no real file shows."""

import struct

BASE = 0x1000


def fake_dll(
    imports=None, exports=(), *, forwarders=None, version=None, machine=0x8664, linker=(14, 29),
    code=b"",
):  # fmt: skip
    """A PE file with one section, which starts with `code`.

    `imports` maps DLL names to symbols (a number is an ordinal), and `forwarders` export names to
    `dll.symbol`. With `version`, it exports a TF_Version that returns that text.
    """
    body = bytearray(code + b"\xc3")

    def put(data, align=8):
        body.extend(bytes(-len(body) % align))
        body.extend(data)
        return BASE + len(body) - len(data)

    def text(value, prefix=b""):
        return put(prefix + value.encode() + b"\0", 2)

    def array(letter, values):
        return put(struct.pack(f"<{len(values)}{letter}", *values))

    addresses = dict.fromkeys(exports, BASE)
    if version:
        addresses["TF_Version"] = put(b"\x48\x8d\x05\x01\0\0\0\xc3" + version.encode() + b"\0")
    tables = [(0, 0)] * 16
    if addresses or forwarders:
        start = put(bytes(40))
        addresses |= {name: text(target) for name, target in (forwarders or {}).items()}
        names = sorted(addresses)
        fields = (
            *(text("fake.dll"), 1, len(names), len(names)),
            array("I", [addresses[name] for name in names]),
            array("I", [text(name) for name in names]),
            array("H", range(len(names))),
        )
        struct.pack_into("<7I", body, start - BASE + 12, *fields)
        tables[0] = (start, BASE + len(body) - start)
    if imports:
        descriptors = []
        for dll, symbols in imports.items():
            entries = [1 << 63 | s if isinstance(s, int) else text(s, b"\0\0") for s in symbols]
            descriptors += [array("Q", [*entries, 0]), 0, 0, text(dll), array("Q", [*entries, 0])]
        tables[1] = (array("I", descriptors + [0] * 5), 4 * len(descriptors) + 20)
    used = len(body)
    body.extend(bytes(-used % 512))

    header = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I", 0x40) + b"PE\0\0"
    header += struct.pack("<HHIIIHH", machine, 1, 0, 0, 0, 240, 0x2022)
    header += struct.pack("<H2B5IQ2I6H", 0x20B, *linker, len(body), 0, 0, 0, BASE, 0x180000000,
                          BASE, 512, 6, 0, 0, 0, 6, 0)  # fmt: skip
    header += struct.pack(
        "<4I2H4Q2I", 0, BASE + used + -used % BASE, 512, 0, 3, 0, 0, 0, 0, 0, 0, 16
    )
    header += b"".join(struct.pack("<2I", *table) for table in tables)
    header += struct.pack("<8s6I2HI", b".text", used, BASE, len(body), 512, 0, 0, 0, 0, 0x60000020)
    return header.ljust(512, b"\0") + bytes(body)
