"""The settled query in real Spark SQL. tests/core/sql_test.cpp runs the same cases in DuckDB."""

import csv
import json
import unittest
from decimal import Decimal
from pathlib import Path

from pyspark.sql import SparkSession

from support import ROOT, SparkTest, tideline


def as_text(value: object) -> str:
    return "" if value is None else format(value, "f" if isinstance(value, Decimal) else "")


class SqlTest(SparkTest):
    spark: SparkSession

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.spark = SparkSession.builder.master("local[2]").getOrCreate()
        cls.addClassCleanup(cls.spark.stop)

    def compare(self, name: str, source: list[str | Path], *flags: str) -> None:
        tideline("run", *source, "--settled-only", "--out", self.folder / name)
        self.spark.conf.set("spark.sql.session.timeZone", "Asia/Kathmandu")  # which must not matter
        query = tideline("export", *source, "--to", "sql", "--dialect", "spark", *flags).stdout
        *_, result = (self.spark.sql(statement) for statement in query.split(";\n")[:-1])
        with (self.folder / name / "settled.csv").open(encoding="utf-8", newline="") as file:
            settled = list(csv.reader(file))
        self.assertGreater(len(settled), 1)
        self.assertEqual([result.columns, *([as_text(cell) for cell in row] for row in result.collect())], settled)

    def test_equals_the_settled_answer(self) -> None:
        scenarios = sorted((ROOT / "tests/sql").glob("*.tideline.json"))
        self.assertTrue(scenarios)
        for scenario in scenarios:
            for pipeline in json.loads(scenario.read_text("utf-8"))["pipelines"]:
                with self.subTest(scenario=scenario.name, pipeline=pipeline["name"]):
                    self.compare(scenario.name + pipeline["name"], [scenario, "--pipeline", pipeline["name"]])

    def test_a_typed_table_or_parquet(self) -> None:
        table = self.spark.read.csv(str(ROOT / "sample_data/clickstream.csv"), header=True, inferSchema=True)
        table = table.selectExpr("event_time", "struct(user_id AS name) AS who", "CAST(amount AS DECIMAL(9, 2))")
        table.coalesce(1).write.parquet(str(self.folder / "it's [1]"))
        table.createOrReplaceTempView("clicks")
        source: list[str | Path] = [self.folder / "it's [1]", "--window", "session:30s", "--key", "who.name"]
        source += ["--figure", "revenue=mean(amount)"]
        self.compare("parquet", source)
        self.compare("table", source, "--table", "clicks")


if __name__ == "__main__":
    unittest.main()
