"""Cases for TensorFlow I/O's readers of tables and records, on files that are made here."""

import io
import json
import struct
import tempfile
from pathlib import Path
from typing import Any

import fastavro
import h5py
import lmdb
import numpy as np
import pyarrow as pa
import tensorflow as tf
from guest_recording import InOrder, as_numbers, on_disk
from io_media import LIBRARY
from pyarrow import feather, orc, parquet
from recording import Cases

ROWS = [{"id": 3, "name": "Grüße"}, {"id": 5, "name": "東京"}, {"id": 8, "name": "café"}]
TABLE = pa.Table.from_pylist(ROWS)
FIELDS = [{"name": "id", "type": "long"}, {"name": "name", "type": "string"}]
SCHEMA = json.dumps({"type": "record", "name": "row", "fields": FIELDS})

cases = Cases()


def _written(write: Any) -> bytes:
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def _avro_file() -> bytes:
    marker = b"0123456789abcdef"
    return _written(lambda to: fastavro.writer(to, json.loads(SCHEMA), ROWS, sync_marker=marker))


def _avro_record(row: dict) -> bytes:
    return _written(lambda to: fastavro.schemaless_writer(to, json.loads(SCHEMA), row))


def _columns(ops: Any, kind: str, file: Any, *metadata: Any) -> InOrder:
    """The three ops that each of several formats has."""
    run = InOrder()
    reader, _ = run(getattr(ops, f"io_{kind}_readable_init"), file, *metadata)
    for column, dtype in (("id", tf.int64), ("name", tf.string)):
        run(getattr(ops, f"io_{kind}_readable_spec"), reader, column)
        read = getattr(ops, f"io_{kind}_readable_read")
        run(read, reader, 0, 3, component=column, shape=[None], dtype=dtype)
    return run


@cases.of(LIBRARY)
def read_csv(ops: Any) -> Any:
    text = "id,name\n" + "".join("{id},{name}\n".format(**row) for row in ROWS)
    return _columns(ops, "csv", on_disk("rows.csv", text)).outputs()


@cases.of(LIBRARY)
def read_json(ops: Any) -> Any:
    text = "".join(json.dumps(row) + "\n" for row in ROWS)
    run = InOrder()
    reader, _ = run(ops.io_json_readable_init, on_disk("rows.json", text), ["mode: ndjson"])
    run(ops.io_json_readable_spec, reader, "id")
    run(ops.io_json_readable_read, reader, 0, 3, component="id", shape=[None], dtype=tf.int64)
    run(ops.io_decode_json, json.dumps(ROWS[1]), ["/id", "/name"], [tf.int64, tf.string])
    return run.outputs()


@cases.of(LIBRARY)
def read_feather(ops: Any) -> Any:
    data = _written(lambda to: feather.write_feather(TABLE.select(["id"]), to, version=1))
    run, file = InOrder(), on_disk("rows.feather", data)
    reader, _ = run(ops.io_feather_readable_init, file)
    run(ops.io_feather_readable_spec, reader, "id")
    run(ops.io_feather_readable_read, reader, 0, 3, component="id", shape=[None], dtype=tf.int64)
    run(ops.io_list_feather_columns, file, "")
    return run.outputs()


@cases.of(LIBRARY)
def read_orc(ops: Any) -> Any:
    data = _written(lambda to: orc.write_table(TABLE, to))
    return _columns(ops, "orc", on_disk("rows.orc", data)).outputs()


@cases.of(LIBRARY)
def read_avro(ops: Any) -> Any:
    file = on_disk("rows.avro", _avro_file())
    run = _columns(ops, "avro", file, [f"schema: {SCHEMA}"])
    run(ops.io_avro_readable_partitions, run.results[0])
    run(ops.io_list_avro_columns, file, SCHEMA, "")
    run(ops.io_read_avro, file, SCHEMA, "id", "", 0, -1, dtype=tf.int64)
    return run.outputs()


@cases.of(LIBRARY)
def avro_records(ops: Any) -> Any:
    run, records, types = InOrder(), list(map(_avro_record, ROWS)), [tf.int64, tf.string]
    run(ops.io_decode_avro, records[1], ["/id", "/name"], SCHEMA, [[], []], types)
    run(ops.io_kafka_decode_avro, records, SCHEMA, types)
    run(ops.io_kafka_decode_avro, records, run(ops.io_kafka_decode_avro_init, SCHEMA), types)
    return run.outputs()


@cases.of(LIBRARY)
def read_parquet(ops: Any) -> Any:
    run = InOrder()
    file = on_disk("rows.parquet", _written(lambda to: parquet.write_table(TABLE, to)))
    run(ops.io_parquet_readable_info, file, "rows")
    for column, dtype in (("id", tf.int64), ("name", tf.string)):
        run(ops.io_parquet_readable_read, file, "rows", column, [3], 0, -1, dtype=dtype)
    return run.outputs()


@cases.of(LIBRARY)
def read_hdf5(ops: Any) -> Any:
    def write(to: Any) -> None:
        with h5py.File(to, "w") as file:
            file.create_dataset("id", data=np.int64([3, 5, 8]), track_times=False)

    run, file = InOrder(), on_disk("rows.h5", _written(write))
    run(ops.io_hdf5_readable_info, file, "rows")
    run(ops.io_hdf5_readable_read, file, "rows", "/id", [3], 0, -1, dtype=tf.int64)
    return run.outputs()


@cases.of(LIBRARY)
def read_numpy(ops: Any) -> Any:
    run = InOrder()
    file = on_disk("rows.npy", _written(lambda to: np.save(to, np.int64([[3, 5], [8, 13]]))))
    names, _, _ = run(ops.io_numpy_info, file)
    run(ops.io_numpy_spec, file, names[0])
    run(ops.io_numpy_read, 0, file, names[0], [2, 2], 0, 2, dtype=tf.int64)
    return run.outputs()


@cases.of(LIBRARY)
def read_lmdb(ops: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        with lmdb.open(folder) as base, base.begin(write=True) as change:
            for row in ROWS:
                change.put(b"%d" % row["id"], row["name"].encode())
        data = Path(folder, "data.mdb").read_bytes()
    run = InOrder()
    keys = run(ops.io_lmdb_readable_init, on_disk("keys.mdb", data))
    found = run(ops.io_lmdb_readable_read, keys, 0, 3, shape=[None], dtype=tf.string)
    run(ops.io_lmdb_mapping_read, run(ops.io_lmdb_mapping_init, on_disk("rows.mdb", data)), found)
    return run.outputs()


@cases.of(LIBRARY)
def read_pcap(ops: Any) -> Any:
    header = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)
    packets = b"".join(struct.pack("<4I", n, 250_000, 4, 4) + b"pkt%d" % n for n in (1, 2))
    run = InOrder()
    reader = run(ops.io_pcap_readable_init, on_disk("two.pcap", header + packets))
    run(ops.io_pcap_readable_read, reader, 0, 2)
    return run.outputs()


@cases.of(LIBRARY)
def plain_files(ops: Any) -> Any:
    run, file = InOrder(), on_disk("lines.txt", "one\ntwo\n")
    run(ops.io_file_info, file)
    run(ops.io_file_read, file, 4, 3, "")
    run(ops.io_read_text, file, "", 0, -1)
    writer = run(ops.io_file_init, "written.txt")
    run(ops.io_file_call, ["one"], False, writer)
    run(ops.io_file_call, ["two"], True, writer)
    run(tf.io.read_file, "written.txt")
    return run.outputs()


@cases.of(LIBRARY)
def parse_text(ops: Any) -> Any:
    matched, groups = ops.io_re2_full_match(["a=1", "東京=22", "none"], "(.+)=([0-9]+)")
    return (matched, as_numbers(groups), *ops.io_decode_libsvm(["1 1:3.5", "2 0:7"], 5))


@cases.of(LIBRARY, eagerly=True)
def write_text(ops: Any) -> Any:
    run = InOrder()
    with tf.control_dependencies([tf.io.write_file("items.txt", "")]):
        items = run(ops.io_text_output_sequence, "items.txt")
    run(ops.io_text_output_sequence_set_item, items, 1, "東京")
    run(ops.io_text_output_sequence_set_item, items, 0, "Grüße")
    run(tf.io.read_file, "items.txt")
    writer = run(ops.io_file_init, "synced.txt")
    run(ops.io_file_call, ["one"], False, writer)
    run(ops.io_file_sync, writer)
    run(tf.io.read_file, "synced.txt")
    return run.outputs()


@cases.of(LIBRARY, eagerly=True)
def bigtable_rows(ops: Any) -> Any:
    run = InOrder()
    between = run(ops.bigtable_row_range, "b", True, "q", False)
    prefixed = run(ops.bigtable_prefix_row_range, prefix="p")
    for rows in (between, prefixed, run(ops.bigtable_empty_row_range)):
        run(ops.bigtable_print_row_range, rows)
    chosen = run(ops.bigtable_empty_row_set)
    for key in ("a", "c"):
        run(ops.bigtable_row_set_append_row, chosen, row_key=key)
    run(ops.bigtable_row_set_append_row_range, chosen, prefixed)
    run(ops.bigtable_print_row_set, chosen)
    run(ops.bigtable_print_row_set, run(ops.bigtable_row_set_intersect, chosen, between))
    return run.outputs()


@cases.of(LIBRARY)
def bigtable_filters(ops: Any) -> Any:
    filters = ops.bigtable_latest_filter(), ops.bigtable_timestamp_range_filter(1000, 2**40)
    return list(map(ops.bigtable_print_filter, filters))
