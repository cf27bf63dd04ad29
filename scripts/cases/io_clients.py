"""Cases for TensorFlow I/O's clients, against `io_servers.py`, and for its readers of memory.

Each gives the same answer when it runs again on the same servers.
"""

import ctypes
import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import tensorflow as tf
from guest_recording import InOrder
from io_media import LIBRARY
from io_mocks import GRPC, HOST
from io_tables import ROWS
from recording import Cases

BROKER = f"{HOST}:9092"
KAFKA = [f"bootstrap.servers={BROKER}", "enable.auto.commit=false", "fetch.wait.max.ms=10"]
KAFKA_END, KAFKA_TAIL = -1, -2000
MONGO = f"mongodb://{HOST}:27017", "base", "rows"
POSTGRES = f"postgresql://reader@{HOST}:5432/postgres"

COLUMNS = {"id": np.int64([3, 5, 8, 13]), "score": np.float64([0.5, 0.25, -1, 2])}
MEMORY = b"".join(column.tobytes() for column in COLUMNS.values())
MEMORY += pa.table(COLUMNS).schema.serialize().to_pybytes()
"""Whoever runs the cases holds these bytes, and writes their address to the file `address`."""

cases = Cases()


def hold_memory(folder: Path) -> Any:
    """Return the buffer that must outlive the cases, and save its bytes for their replay."""
    (folder / "memory.bin").write_bytes(MEMORY)
    held = ctypes.create_string_buffer(MEMORY)
    Path("address").write_text(str(ctypes.addressof(held)))
    return held


@cases.of(LIBRARY)
def arrow_memory(ops: Any) -> Any:
    def address(offsets: Any) -> Any:
        base = tf.strings.to_number(tf.io.read_file("address"), tf.int64)
        return tf.bitcast(base + offsets, tf.uint64)

    run, schema = InOrder(), (address(64), len(MEMORY) - 64)
    # By column and chunk: the buffer of nulls, which is absent, and then the values.
    buffers = address([[[0, 0]], [[0, 32]]]), [[[0, 32]], [[0, 32]]]
    table = run(ops.io_arrow_readable_from_memory_init, *schema, *buffers, [[[4]], [[4]]])
    for name, column in COLUMNS.items():
        run(ops.io_arrow_readable_spec, table, -1, name)
        run(ops.io_arrow_readable_read, table, -1, name, [4], 1, 4, dtype=column.dtype)
    return run.outputs()


@cases.of(LIBRARY)
def kafka_read(ops: Any) -> Any:
    run = InOrder()
    reader = run(ops.io_kafka_readable_init, "rows", 0, 0, KAFKA)
    run(ops.io_kafka_readable_spec, reader, 0, KAFKA_END)
    run(ops.io_kafka_readable_read, reader, 0, 3)
    run(ops.io_kafka_readable_next, run(ops.io_kafka_readable_init, "rows", 0, 1, KAFKA), 0)
    return run.outputs()


@cases.of(LIBRARY)
def kafka_group(ops: Any) -> Any:
    run, group = InOrder(), ["group.id=readers", "auto.offset.reset=earliest"]
    reader = run(ops.io_kafka_group_readable_init, ["rows"], KAFKA + group)
    run(ops.io_kafka_group_readable_next, reader, 0, 60_000, 0)
    return run.outputs()


@cases.of(LIBRARY, eagerly=True)
def kafka_write(ops: Any) -> Any:
    run = InOrder()
    run(ops.io_write_kafka, "Grüße", "written", BROKER)
    sequence = run(ops.io_kafka_output_sequence, "written", KAFKA[0])
    run(ops.io_kafka_output_sequence_set_item, sequence, 1, "second")
    run(ops.io_kafka_output_sequence_set_item, sequence, 0, "first")
    run(ops.io_kafka_output_sequence_flush, sequence)
    layer = run(ops.io_layer_kafka_init, "written", 0, KAFKA[:1])
    run(ops.io_layer_kafka_call, [1, 2], ["東京", "a\0b"], layer)
    run(ops.io_layer_kafka_sync, layer)
    reader = run(ops.io_kafka_readable_init, "written", 0, 0, KAFKA)
    last_five = ops.io_kafka_readable_spec(reader, KAFKA_TAIL - 5, KAFKA_END)
    run(ops.io_kafka_readable_read, reader, *last_five)
    return run.outputs()


@cases.of(LIBRARY, error="No such configuration property")
def kafka_error(ops: Any) -> Any:
    reader = ops.io_kafka_readable_init("rows", 0, 0, [*KAFKA, "colour=red"])
    return ops.io_kafka_readable_next(reader, 0)


@cases.of(LIBRARY, eagerly=True)
def mongodb(ops: Any) -> Any:
    run = InOrder()
    writer = run(ops.io_mongo_db_writable_init, *MONGO)
    run(ops.io_mongo_db_writable_delete_many, writer, "{}")
    for row in ROWS:
        run(ops.io_mongo_db_writable_write, writer, json.dumps({"_id": row["id"], **row}))
    run(ops.io_mongo_db_writable_delete_many, writer, json.dumps({"id": 5}))
    run(ops.io_mongo_db_readable_next, run(ops.io_mongo_db_readable_init, *MONGO))
    return run.outputs()


@cases.of(LIBRARY)
def postgresql(ops: Any) -> Any:
    query = "SELECT n, n * 10000000000 AS big, n / 4::float8 AS part FROM generate_series(3, 5) n"
    run = InOrder()
    rows, _, fields, _ = run(ops.io_sql_iterable_init, query, POSTGRES)
    for index in (0, 2):
        run(ops.io_sql_iterable_read, rows, index, fields, [tf.int32, tf.int64, tf.float64])
    return run.outputs()


@cases.of(LIBRARY, error='relation "absent" does not exist')
def postgresql_error(ops: Any) -> Any:
    return ops.io_sql_iterable_init("SELECT * FROM absent", POSTGRES).count


@cases.of(LIBRARY)
def grpc_endpoint(ops: Any) -> Any:
    endpoint = ops.io_grpc_readable_init(f"{HOST}:{GRPC}")
    return ops.io_grpc_readable_read(endpoint, 5, [3], dtype=tf.int64)


@cases.of(LIBRARY)
def pubsub(ops: Any) -> Any:
    run, options = InOrder(), [f"endpoint=http://{HOST}:{GRPC}"]
    reader = run(ops.io_pub_sub_readable_init, "projects/p/subscriptions/s", options)
    for index in range(2):
        run(ops.io_pub_sub_readable_read, reader, index)
    return run.outputs()


@cases.of(LIBRARY)
def bigquery_session(ops: Any) -> Any:
    return ops.io_big_query_read_session(
        ops.io_big_query_test_client(f"{HOST}:{GRPC}"),
        parent="projects/p",
        project_id="p",
        dataset_id="d",
        table_id="t",
        selected_fields=["id"],
        output_types=[tf.int64],
        default_values=["0"],
        requested_streams=2,
        data_format="AVRO",
    )


@cases.of(LIBRARY)
def kinesis(ops: Any) -> Any:
    run = InOrder()
    reader = run(ops.io_kinesis_readable_init, "rows", ["shard=only"])
    for _ in range(2):
        run(ops.io_kinesis_readable_read, reader)
    return run.outputs()
