"""Writes the files that the tests read, with the tools that people use, into the folder given."""

import datetime as dt
import sys
import zipfile
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption
import xlsxwriter

folder = Path(sys.argv[1])


def customers(count=400):
    random = np.random.default_rng(1)
    age = random.integers(18, 80, count)
    city = random.choice(["Oslo", "Bergen", "Tromsø", None], count)
    spend = np.where(random.random(count) < 0.1, np.nan, random.integers(0, 9999, count) / 100)
    seconds = pd.to_timedelta(random.integers(0, 10**8, count), unit="s")
    risk = (45 - age) / 10 + 2 * (city == "Bergen") + random.normal(size=count)
    return pd.DataFrame(
        {
            "age": age,
            "city": city,
            "spend": spend,
            "joined": pd.Timestamp("2021-01-01") + seconds,
            "member": random.random(count) < 0.5,
            "zip": random.choice(["0150", "5003", "9008"], count),
            "churned": np.where(risk > 0, "yes", "no"),
        }
    )


def same_table():
    """One table, in every format."""
    same = folder / "same"
    same.mkdir()
    frame = customers()
    frame.to_csv(folder / "customers.csv", index=False)
    table = pa.Table.from_pandas(frame)
    for codec in ["snappy", "gzip", "zstd", "brotli", "lz4", "none"]:
        frame.to_parquet(same / f"pandas-{codec}.parquet", compression=codec)
    frame.to_parquet(same / "pandas-groups.parquet", row_group_size=37, data_page_version="2.0")
    frame.astype({"city": "category"}).to_parquet(same / "pandas-category.parquet")
    frame.set_axis(frame.index.to_numpy() ** 2).to_parquet(same / "pandas-index.parquet")
    pq.write_table(table, same / "spark.parquet", flavor="spark", store_schema=False)
    pl.from_arrow(table).write_parquet(same / "polars.parquet")
    duckdb.from_arrow(table).write_parquet(str(same / "duckdb.parquet"))
    for codec in ["lz4", "zstd", "uncompressed"]:
        feather.write_feather(table, same / f"{codec}.arrow", compression=codec, chunksize=150)
    pl.from_arrow(table).write_ipc(same / "polars.arrow")
    with pa.ipc.new_stream(same / "stream.arrow", table.schema) as stream:
        stream.write_table(table)
    for orient in ["records", "columns", "index"]:
        frame.to_json(same / f"{orient}.json", orient=orient, date_format="iso", indent=1)
    for orient in ["split", "table"]:
        frame.to_json(same / f"{orient}.json", orient=orient, date_format="iso", index=False)
    frame.to_json(same / "lines.json", orient="records", lines=True, date_format="iso")
    frame.to_json(same / "lines-gzip.json", orient="records", lines=True, date_format="iso", compression="gzip")
    frame.to_excel(same / "openpyxl.xlsx", index=False, engine="openpyxl")
    frame.to_excel(same / "xlsxwriter.xlsx", index=False, engine="xlsxwriter", startrow=3, startcol=2)


def typed():
    """The types that only Parquet and Arrow have."""
    noon = dt.datetime(2024, 1, 31, 12, 30, 5)
    place = pa.struct({"city": pa.string(), "height": pa.decimal128(5, 1)})
    table = pa.table(
        {
            "price": pa.array([Decimal("-0.07"), None], pa.decimal128(9, 2)),
            "fine": pa.array([Decimal("1234.567"), Decimal("0.3")], pa.decimal128(38, 18)),
            "count": pa.array([2**53 - 1, -5], pa.int64()),
            "code": pa.array([2**63 + 1, 2**63 + 2], pa.uint64()),
            "day": pa.array([noon.date(), None]),
            "nanos": pa.array([noon, dt.datetime(1950, 1, 1, 1)], pa.timestamp("ns")),
            "zoned": pa.array([noon, None], pa.timestamp("ms", "UTC")),
            "clock": pa.array([noon.time(), None]),
            "place": pa.array([None, {"city": "Oslo", "height": Decimal("2.5")}], place),
            "tags": pa.array([["late", "box"], None]),
        }
    )
    pq.write_table(table, folder / "typed.parquet")
    feather.write_feather(table, folder / "typed.arrow", compression="uncompressed")
    embedded = pa.table({"embedding": [[0.5, 1.0]] * 3, "x": [1, 2, 3], "y": [2, 4, 6]})
    pq.write_table(embedded, folder / "embedding.parquet")


def durations():
    (taken := folder / "taken").mkdir()
    frame = pd.DataFrame({"taken": pd.to_timedelta([90.5, 93_600], unit="s")})
    for unit in "ns", "us":
        frame.astype(f"timedelta64[{unit}]").to_parquet(taken / f"{unit}.parquet")
    frame.astype("timedelta64[ms]").to_feather(taken / "ms.arrow")
    frame.to_csv(taken / "pandas.csv", index=False)
    pl.from_pandas(frame).write_parquet(taken / "polars.parquet")
    duckdb.from_df(frame).write_parquet(str(taken / "duckdb.parquet"))


def swelling():
    zeros = pa.table({f"c{at}": np.zeros(2_000_000, np.int8) for at in range(20)})
    pq.write_table(zeros, folder / "swelling-cells.parquet", max_rows_per_page=2_000_000)
    letters = pa.table({"a": ["x" * 10_000_000] * 8})
    feather.write_feather(letters, folder / "swelling.arrow", compression="zstd")
    repeated = pa.DictionaryArray.from_arrays(np.zeros(10_000, np.int32), ["x" * 1_000_000])
    pq.write_table(pa.table({"a": repeated}), folder / "swelling-text.parquet")
    with zipfile.ZipFile(folder / "swelling.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 80_000_000)


def encrypted():
    class Keys(encryption.KmsClient):
        def wrap_key(self, key, _):
            return key.hex()

    for name, plain in [("encrypted", False), ("encrypted-columns", True)]:
        settings = encryption.EncryptionConfiguration("k", column_keys={"k": ["a"]}, plaintext_footer=plain)
        factory = encryption.CryptoFactory(lambda _: Keys())
        keys = factory.file_encryption_properties(encryption.KmsConnectionConfig(), settings)
        pq.write_table(pa.table({"a": [1, 2]}), folder / f"{name}.parquet", encryption_properties=keys)


RENTS = [
    (dt.date(2024, 1, 31), "Åre", 0.07, 1900),
    (dt.date(2024, 2, 3), "Köln", 0.125, 12500),
    (dt.date(2024, 3, 14), "Åre", "#DIV/0!", 700),
    (dt.date(2024, 11, 15), "La Seu", 1.0, 1234.5),
]


def report(name, **options):
    """A cover, a title above a table at C4, formulas, an error, per cents and totals."""
    with xlsxwriter.Workbook(folder / name, options) as book:
        day, percent = (book.add_format({"num_format": code}) for code in ["d mmm yy", "0.0%"])
        book.add_worksheet("Empty")
        cover = book.add_worksheet("Cover")
        for row, cells in enumerate([["Rents"], ["Author:", "Ada"], ["Year:", 2024]]):
            cover.write_row(row, 0, cells)
        sheet = book.add_worksheet("Rents & rises")
        sheet.merge_range("C2:F2", "Rents of 2024")
        sheet.write_row("C4", ["day", "town", "rise", "rent"])
        for row, (date, town, rise, rent) in enumerate(RENTS, 4):
            sheet.write_datetime(row, 2, date, day)
            sheet.write_rich_string(row, 3, town[0], book.add_format({"bold": True}), town[1:])
            sheet.write_formula(row, 4, "=Z1/Z2", percent, rise)
            sheet.write_formula(row, 5, "=Z3*12", None, rent)
        sheet.write("C9", "Total")
        sheet.write_formula("F9", "=SUM(F5:F8)", None, sum(row[3] for row in RENTS))
        sheet.write("C11", "Source: the town hall")
        hidden = book.add_worksheet("Lists")
        hidden.hide()
        for row, cells in enumerate([["town", "size"], ["Åre", 3], ["Köln", 1000]]):
            hidden.write_row(row, 0, cells)


def workbooks():
    report("report.xlsx")
    report("report-1904.xlsx", date_1904=True)

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Sales"
    for row in [["region", "sales", None, "zip"], [None, "spring", "autumn"]]:
        sheet.append(row)
    for row in [["North", 1, 2, 150], [None, 3, 4, 5003], ["South", 5, 1.234, 9008]]:
        sheet.append(row)
        sheet.cell(sheet.max_row, 4).number_format = "0000"
    for cells in ["A1:A2", "B1:C1", "D1:D2", "A3:A4"]:
        sheet.merge_cells(cells)
    formulas = book.create_sheet("Formulas")
    for row in [["name", "n"], ["a", 1], ["b", 2], ["Total", "=SUM(B2:B3)"]]:
        formulas.append(row)
    book.save(folder / "merged.xlsx")

    book = openpyxl.Workbook()
    book.active.append(["start", "taken", "worked"])
    book.active.append([dt.time(0, 0), dt.timedelta(hours=25, minutes=20), 1520 / 1440])
    book.active.append([dt.time(14, 30, 5), dt.timedelta(minutes=2, seconds=11), 7 / 24])
    for cell in "C2", "C3":
        book.active[cell].number_format = "[h]:mm"
    book.save(folder / "clocks.xlsx")

    with zipfile.ZipFile(folder / "table.zip", "w") as archive:
        archive.writestr("table.csv", "a,b\n1,2\n")


same_table()
typed()
durations()
swelling()
encrypted()
workbooks()
