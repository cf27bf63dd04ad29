"""Just enough of TensorFlow's C API to build and run graphs, from Windows CPython."""

import ctypes
import gc
import math
import struct
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

FLOAT, INT32, UINT8, STRING, INT64, BOOL, RESOURCE = 1, 3, 4, 7, 9, 10, 20
LETTERS = {FLOAT: "f", INT32: "i", UINT8: "B", INT64: "q", BOOL: "?"}
# The end of a ConfigProto: no optimizer that would fold an op.
NO_OPTIMIZER = bytes.fromhex("5212 1a0b18ffffffffffffffffff01 5203980101")
RETURNS = {"TF_GetCode": c_int, "TF_NumDims": c_int, "TF_TensorType": c_int, "TF_Dim": c_int64}
RETURNS |= {"TF_Message": c_char_p, "TF_GraphGetTensorNumDims": c_int}


class Pointer(c_void_p):
    """ctypes would turn a plain c_void_p into an int, and pass that back in 32 bits."""


class Output(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


class Failure(Exception):
    pass


class Type(int):
    """An attribute that is a type."""


class Api:
    def load(self, core, libraries):
        self.dll = ctypes.CDLL(core)
        for library in libraries:
            checked(tf.LoadLibrary, library.encode())

    def __getattr__(self, name):
        function = getattr(self.dll, name if name.startswith("TFE_") else f"TF_{name}")
        function.restype = RETURNS.get(f"TF_{name}", Pointer)
        setattr(self, name, function)
        return function


tf = Api()


def checked(function, *args):
    status = tf.NewStatus()
    try:
        result = function(*args, status)
        if code := tf.GetCode(status):
            raise Failure(code, tf.Message(status).decode(errors="replace"))
        return result
    finally:
        tf.DeleteStatus(status)


def array(kind, values):
    return (kind * len(values))(*values)


class Tensor:
    def __init__(self, pointer, borrowed=None):
        self.pointer, self.borrowed = pointer, borrowed
        self.dtype = tf.TensorType(pointer)

    @classmethod
    def of(cls, dtype, values, shape=None):
        shape = [len(values)] if shape is None else shape
        if dtype == STRING:  # views of these buffers
            texts = [v.encode() if isinstance(v, str) else v for v in values]
            values = [ctypes.create_string_buffer(text) for text in texts]
            views = ((len(v) - 1 << 2 | 3, ctypes.addressof(v)) for v in values)
            data = b"".join(struct.pack("<QQ8x", *view) for view in views)
        else:
            data = struct.pack(f"<{len(values)}{LETTERS[dtype]}", *values)
        pointer = tf.AllocateTensor(dtype, array(c_int64, shape), len(shape), c_size_t(len(data)))
        ctypes.memmove(tf.TensorData(pointer), data, len(data))
        return cls(pointer, values)

    @property
    def shape(self):
        return [tf.Dim(self.pointer, axis) for axis in range(tf.NumDims(self.pointer))]

    def values(self):
        count, data = math.prod(self.shape), tf.TensorData(self.pointer).value or 0
        if self.dtype == STRING:
            return [_text(ctypes.string_at(data + 24 * n, 24)) for n in range(count)]
        layout = struct.Struct(f"<{count}{LETTERS[self.dtype]}")
        return list(layout.unpack(ctypes.string_at(data, layout.size)))

    def __del__(self):
        tf.DeleteTensor(self.pointer)


def _text(element):
    size, view, large = struct.unpack("<3Q", element)
    if size & 3 == 0:
        return element[1 : 1 + (element[0] >> 2)].decode()
    return ctypes.string_at(view if size & 3 == 3 else large, size >> 2).decode()


class Graph:
    def __init__(self, serialized=None):
        self.pointer, self.constants = tf.NewGraph(), []
        if serialized:
            buffer = tf.NewBufferFromString(serialized, c_size_t(len(serialized)))
            options = tf.NewImportGraphDefOptions()
            checked(tf.GraphImportGraphDef, self.pointer, buffer, options)

    def __getitem__(self, name):
        node, _, index = name.partition(":")
        return Output(tf.GraphOperationByName(self.pointer, node.encode()), int(index or 0))

    def add(self, name, op, *inputs, **attrs):
        node = tf.NewOperation(self.pointer, op.encode(), name.encode())
        for item in inputs:
            if isinstance(item, list):
                tf.AddInputList(node, array(Output, [self[one] for one in item]), len(item))
            else:
                tf.AddInput(node, self[item])
        for key, value in attrs.items():
            _set_attr(node, key.encode(), value)
        checked(tf.FinishOperation, node)
        return name

    def constant(self, dtype, values, shape=None):
        self.constants.append(tensor := Tensor.of(dtype, values, shape))
        return self.add(f"c{len(self.constants)}", "Const", dtype=Type(dtype), value=tensor)

    def static_shape(self, name):
        rank = checked(tf.GraphGetTensorNumDims, self.pointer, self[name])
        if rank < 0:
            return None
        sizes = array(c_int64, [0] * rank)
        checked(tf.GraphGetTensorShape, self.pointer, self[name], sizes, rank)
        return list(sizes)


def _set_attr(node, key, value):
    if isinstance(value, Type):
        tf.SetAttrType(node, key, value)
    elif isinstance(value, bool):
        tf.SetAttrBool(node, key, value)
    elif isinstance(value, int):
        tf.SetAttrInt(node, key, c_int64(value))
    elif isinstance(value, float):
        tf.SetAttrFloat(node, key, ctypes.c_float(value))
    elif isinstance(value, Tensor):
        checked(tf.SetAttrTensor, node, key, value.pointer)
    else:
        data = value.encode() if isinstance(value, str) else value
        tf.SetAttrString(node, key, data, c_size_t(len(data)))


class Session:
    def __init__(self, graph, init=(), threads=4):
        """`threads` is for between and within ops. The first session's holds for the process."""
        options, config = tf.NewSessionOptions(), bytes([16, threads, 40, threads]) + NO_OPTIMIZER
        checked(tf.SetConfig, options, config, c_size_t(len(config)))
        self.graph, self.pointer = graph, checked(tf.NewSession, graph.pointer, options)
        tf.DeleteSessionOptions(options)
        for target in init:
            self.run(targets=[target])

    def run(self, *fetches, feeds=None, targets=()):
        feeds, graph = feeds or {}, self.graph
        results = array(c_void_p, [None] * len(fetches))
        checked(
            tf.SessionRun, self.pointer, None,
            array(Output, [graph[name] for name in feeds]),
            array(c_void_p, [tensor.pointer for tensor in feeds.values()]), len(feeds),
            array(Output, [graph[name] for name in fetches]), results, len(fetches),
            array(c_void_p, [graph[name].operation for name in targets]), len(targets), None,
        )  # fmt: skip
        return [Tensor(Pointer(result)) for result in results]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        checked(tf.CloseSession, self.pointer)
        checked(tf.DeleteSession, self.pointer)


class Eager:
    """An eager context, whose results are handles."""

    def __init__(self):
        self.pointer = checked(tf.TFE_NewContext, tf.TFE_NewContextOptions())

    def run(self, name, *inputs, outputs=1, **strings):
        op = checked(tf.TFE_NewOp, self.pointer, name.encode())
        for item in inputs:
            is_tensor = isinstance(item, Tensor)
            handle = checked(tf.TFE_NewTensorHandle, item.pointer) if is_tensor else item
            checked(tf.TFE_OpAddInput, op, handle)
        for key, data in strings.items():
            tf.TFE_OpSetAttrString(op, key.encode(), data, c_size_t(len(data)))
        results = array(c_void_p, [None] * outputs)
        checked(tf.TFE_Execute, op, results, byref(c_int(outputs)))
        tf.TFE_DeleteOp(op)
        return Pointer(results[0])


class _HeapEntry(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("size", ctypes.c_uint32),
        ("overhead_and_region", ctypes.c_uint16),
        ("flags", ctypes.c_uint16),
        ("rest", c_void_p * 3),
    )


kernel32, runtime = ctypes.PyDLL("kernel32"), ctypes.CDLL("ucrtbase")
runtime._get_heap_handle.restype = Pointer
# Looking up a function takes the loader's lock, and a thread that starts or ends holds that while
# it waits for the heap. So nothing may be looked up while the heap is locked.
_lock, _walk, _unlock = kernel32.HeapLock, kernel32.HeapWalk, kernel32.HeapUnlock


def heap_in_use():
    """The bytes that malloc has given out, exactly. Every DLL here shares that heap."""
    heap, entry, busy, total = runtime._get_heap_handle(), _HeapEntry(), 4, 0
    gc.disable()  # a Tensor that it frees would call the core
    _lock(heap)
    while _walk(heap, byref(entry)):
        total += entry.size if entry.flags & busy else 0
    _unlock(heap)
    gc.enable()
    return total


def threads_now():
    kernel32.CreateToolhelp32Snapshot.restype = Pointer
    snapshot, entry, count = kernel32.CreateToolhelp32Snapshot(4, 0), (ctypes.c_uint32 * 7)(28), 0
    more = kernel32.Thread32First(snapshot, entry)
    while more:
        count += entry[3] == kernel32.GetCurrentProcessId()
        more = kernel32.Thread32Next(snapshot, entry)
    kernel32.CloseHandle(snapshot)
    return count


def error_of(function, *args, **options):
    try:
        function(*args, **options)
    except Failure as failure:
        return failure.args
    return None
