"""Finds a log's files, and gives their lines with their numbers."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from pyspark import RDD, SparkContext
from pyspark.sql import SparkSession

Json = dict[str, Any]


class RefusalError(Exception):
    """A fault in the log or the settings, with a one-line message that says what to change."""


class Storage:
    """Files wherever Hadoop can reach them. PySpark has no public way to list or rename those."""

    def __init__(self, context: SparkContext) -> None:
        self._java: Any = context._jvm
        self._settings = context._jsc.hadoopConfiguration()

    def _open(self, name: str) -> tuple[Any, Any]:
        path = self._java.org.apache.hadoop.fs.Path(name)
        return path.getFileSystem(self._settings), path

    def exists(self, name: str) -> bool:
        system, path = self._open(name)
        return bool(system.exists(path))

    def files(self, name: str) -> list[Json]:
        """A folder's files come in natural order, less hidden ones and those that Spark leaves beside its parts."""
        system, path = self._open(name)
        if not system.exists(path):
            raise RefusalError(f"cannot read '{name}': no such file or directory")
        status = system.getFileStatus(path)
        if not status.isDirectory():
            return [{"name": name, "bytes": status.getLen(), "address": status.getPath().toString()}]
        entries = [entry.getPath().getName() for entry in system.listStatus(path)]
        entries.sort(key=lambda entry: re.sub(r"\d+", lambda digits: digits[0].zfill(30), entry))
        kept = (entry for entry in entries if not re.match(r"[._]|readme|.*\.tideline\.json$", entry.lower()))
        return [file for entry in kept for file in self.files(f"{name.rstrip('/')}/{entry}")]

    def is_parquet(self, name: str) -> bool:
        system, path = self._open(name)
        stream = system.open(path)
        try:
            return re.match(rb"PAR1[^\w,]", bytes(stream.readNBytes(5))) is not None
        finally:
            stream.close()

    def write(self, name: str, text: str) -> None:
        system, path = self._open(name)
        stream = system.create(path, False)
        stream.write(text.encode())
        stream.close()

    def rename(self, old: str, new: str) -> None:
        system, path = self._open(old)
        if self.exists(new) or not system.rename(path, self._open(new)[1]):
            raise RefusalError(f"cannot create '{new}'")

    def remove(self, name: str) -> None:
        system, path = self._open(name)
        system.delete(path, True)


def address_of(name: str, folder: Path = Path()) -> str:
    """A bare path is a local one, as it is for the rest of Tideline."""
    return name if "://" in name else str((folder / name).absolute())


def unglobbed(address: str) -> str:
    return re.sub(r"([][*?{}\\])", r"\\\1", address)


def text_lines(context: SparkContext, files: list[Json], parts: int) -> RDD[str]:
    """Each line after its file's index and its own number. Spark's CSV reader has no part in it."""
    for file in files:
        if re.search(r",|:[^/]*$", file["address"]):
            raise RefusalError(f"Spark cannot take a path with a comma, or a name with a colon: '{file['name']}'")
    texts = [context.textFile(unglobbed(file["address"]), max(1, parts // len(files))) for file in files]
    file_of = [index for index, text in enumerate(texts) for _ in range(text.getNumPartitions())]
    lines = context.union(texts)
    counts = lines.mapPartitions(lambda part: [sum(1 for _ in part)]).collect()
    firsts = [1]
    for part in range(1, len(counts)):
        firsts.append(firsts[-1] + counts[part - 1] if file_of[part] == file_of[part - 1] else 1)
    return lines.mapPartitionsWithIndex(
        lambda part, rows: (f"{file_of[part]}\t{number}\t{row}" for number, row in enumerate(rows, firsts[part]))
    )


def parquet_lines(spark: SparkSession, files: list[Json]) -> RDD[str]:
    """Each row as JSON, numbered as `tideline run` numbers it: the first is line 2."""
    options = (
        """map('timestampFormat', "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX", 'timeZone', 'UTC', """
        """'timestampNTZFormat', "yyyy-MM-dd'T'HH:mm:ss.SSSSSS", 'ignoreNullFields', 'false')"""
    )
    tables = [
        spark.read.parquet(unglobbed(file["address"])).selectExpr(
            f"concat_ws('\\t', {index}, _metadata.row_index + 2, to_json(struct(*), {options}))"
        )
        for index, file in enumerate(files)
    ]
    return spark.sparkContext.union([table.rdd.map(lambda row: str(row[0])) for table in tables])
