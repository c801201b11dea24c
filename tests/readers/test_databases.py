"""DuckDB files, SQLite files and PostgreSQL as sources."""

import os
import sqlite3
import subprocess
import sys
import traceback
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import posetra
import postgres_server
from helpers import assert_same, bag, baskets_of, preferences_of, tries
from posetra import PosetraError, read_rankings, read_transactions
from posetra.passwords import without_password
from postgres_server import PASSWORD, USER

LINES = {"id": "order", "item": "item"}
FLAGS = ["--id", "order", "--item", "item"]
TABLE = pa.table({"order": [1, 1, 2], "item": ["tea", "jam", "rye"]})
BASKETS = bag([["tea", "jam"], ["rye"]])


@pytest.fixture(scope="module")
def port():
    if not os.environ.get("POSETRA_NEEDS_POSTGRES"):
        pytest.importorskip("adbc_driver_postgresql", reason="the postgres extra is not installed")
        if not postgres_server.programs():
            pytest.skip("PostgreSQL's server is not installed")
    with postgres_server.running() as port:
        yield port


@pytest.fixture
def postgres(port, monkeypatch):
    """The URI of an empty database."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    uri = f"postgresql://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"
    execute(uri, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
    return uri


@pytest.fixture(params=["shop.duckdb", "shop.sqlite", "postgres"])
def address(request):
    return request.getfixturevalue("postgres") if request.param == "postgres" else request.param


def connect(address):
    if address.startswith("postgresql"):
        from adbc_driver_postgresql import dbapi

        return closing(dbapi.connect(address, autocommit=True))
    if address.endswith(".duckdb"):
        return closing(duckdb.connect(address))
    return closing(sqlite3.connect(address, isolation_level=None))


def execute(address, *statements):
    with connect(address) as connection, closing(connection.cursor()) as cursor:
        for statement in statements:
            cursor.execute(statement)


def save(address, **tables):
    for name, table in tables.items():
        with connect(address) as connection, closing(connection.cursor()) as cursor:
            if address.startswith("postgresql"):
                cursor.adbc_ingest(name, table)
            elif address.endswith(".duckdb"):
                cursor.from_arrow(table).create(name)
            else:
                columns = ", ".join(f'"{column}"' for column in table.column_names)
                cursor.execute(f"CREATE TABLE {name} ({columns})")
                cursor.execute("BEGIN")
                rows = zip(*table.to_pydict().values(), strict=True)
                marks = ", ".join("?" * table.num_columns)
                cursor.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
                cursor.execute("COMMIT")
    return address


def order_lines(count):
    rng = np.random.default_rng(0)
    order = np.sort(rng.integers(0, count // 4, count))
    item = np.where(rng.random(count) < 0.3, order % 5, rng.integers(0, 12, count))
    columns = {"order": order, "item": np.char.add("sku ", item.astype(str))}
    return pa.table(columns | {"who": order % 97, "price": rng.integers(1, 900, count) / 4})


def test_the_same_tables_as_from_parquet(address):
    pq.write_table(lines := order_lines(6000), "lines.parquet")
    save(address, lines=lines)
    options = LINES | {"customer": "who", "value": "price"}
    wanted = posetra.interactions(read_transactions("lines.parquet", **options), all=True)
    assert wanted["interactions"].num_rows
    for source in ({"source": address}, {"database": address, "sql": "SELECT * FROM lines"}):
        assert_same(posetra.interactions(read_transactions(**source, **options), all=True), wanted)


def test_every_way_to_name_the_rows(address, small_batches):
    save(address, lines=TABLE)
    query = "SELECT * FROM lines"
    for source, options in [
        (address, {}),
        (address, {"sql": query + "; -- the end"}),
        (address, {"sql": query + " JOIN lines AS same ON lines.item = same.item"}),
        (None, {"database": address}),
        (None, {"database": address, "sql": query + " -- all of them"}),
        ("LINES", {"database": address}),
        (query, {"database": address}),
    ]:
        assert baskets_of(read_transactions(source, **options, **LINES)) == BASKETS


def test_rankings_and_a_query_without_a_database(address):
    save(address, votes=pa.table({"r": ["a>b", "b>a"]}))
    assert preferences_of(read_rankings(database=address, ranking="r")) == [{"a>b"}, {"b>a"}]
    assert preferences_of(read_rankings(sql="SELECT 'a>b' AS r", ranking="r")) == [{"a>b"}]


def test_several_tables_are_offered_with_the_likeliest_first(address, cli, rows, monkeypatch):
    save(address, aisles=pa.table({"aisle": range(20_000)}), baskets=TABLE, lines=order_lines(2000))
    execute(address, 'CREATE VIEW "my ""view""" AS SELECT * FROM lines')
    first, second, third, view = tries(cli("interactions", address, *FLAGS, code=2))
    assert "baskets" in " ".join(second) and "aisles" in " ".join(third)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert rows(*first, "--all") == rows(*view, "--all") != []
    with pytest.raises(PosetraError, match=r"no table 'sales'.*\n.*sql='SELECT \* FROM \"lines"):
        read_transactions("sales", database=address)


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM lines",
        "DELETE FROM lines RETURNING *",
        "WITH gone AS (DELETE FROM lines RETURNING *) SELECT * FROM gone",
        "SELECT * FROM lines; DROP TABLE lines",
        "CREATE TABLE more AS SELECT * FROM lines",
        "VACUUM INTO 'copy.db'",
        "ATTACH 'other.db' AS other",
    ],
)
def test_nothing_is_written(address, statement):
    save(address, lines=TABLE)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(PosetraError, match="one SELECT"):
        read_transactions(database=address, sql=statement, **LINES)
    assert baskets_of(read_transactions(address, **LINES)) == BASKETS
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_bad_sql_and_empty_tables_are_named(address):
    save(address, lines=TABLE)
    with pytest.raises(PosetraError, match="nowhere"):
        read_transactions(database=address, sql="SELECT * FROM nowhere")
    execute(address, "DELETE FROM lines")
    with pytest.raises(PosetraError, match=r"lines in .* has no rows"):
        read_transactions(address)


@pytest.mark.parametrize("name", ["shop.duckdb", "shop.sqlite"])
def test_a_file_with_an_odd_name_is_an_input_that_is_never_overwritten(name, cli):
    odd = Path(save(name, lines=TABLE)).rename("it's 100% #1?.csv")
    assert baskets_of(read_transactions(odd, **LINES)) == BASKETS
    cli(
        "decompose", "--database", odd, "--sql", "SELECT * FROM lines", *FLAGS, "--out", odd, code=2
    )
    odd.write_bytes(odd.read_bytes()[:200])
    with pytest.raises(PosetraError, match="100% #1"):
        read_transactions(odd, **LINES)


def test_a_glob_of_database_files():
    save("1.sqlite", lines=TABLE[:2]), save("2.duckdb", lines=TABLE[2:])
    assert baskets_of(read_transactions("[12].*", **LINES)) == BASKETS


@pytest.mark.parametrize("name", ["memory.duckdb", "shop.db"])
def test_a_zipped_database(name):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(save(name, lines=TABLE))
    for source in (name, "a.zip"):
        assert baskets_of(read_transactions(source, **LINES)) == BASKETS


def test_the_users_own_connection_keeps_its_lock():
    script = "import sqlite3; sqlite3.connect('a.db', timeout=0).execute('BEGIN IMMEDIATE')"
    with connect(save("a.db", lines=TABLE)) as own:
        own.execute("BEGIN IMMEDIATE")
        assert baskets_of(read_transactions("a.db", **LINES)) == BASKETS
        assert (
            b"locked" in subprocess.run([sys.executable, "-c", script], capture_output=True).stderr
        )


def test_a_duckdb_file_that_another_program_is_writing():
    save("shop.duckdb", lines=TABLE)
    script = "import duckdb; held = duckdb.connect('shop.duckdb'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as writer:
        writer.stdout.readline()
        with pytest.raises(PosetraError, match="close that"):
            read_transactions("shop.duckdb", **LINES)
        writer.communicate(b"\n")


def test_a_sqlite_column_of_mixed_types_is_read_whole(monkeypatch):
    monkeypatch.setattr("posetra.readers.databases.sqlite_file._CELLS_AT_ONCE", 1000)
    items = [7] * 3000 + ["007", 2.5, 2**62 + 1, b"\xff", "tea", None, 7.0]
    execute("a.sqlite", 'CREATE TABLE lines ("order", item)')
    with connect("a.sqlite") as connection:
        rows = [(order if order % 2 else f"A{order}", item) for order, item in enumerate(items)]
        connection.execute("BEGIN")
        connection.executemany("INSERT INTO lines VALUES (?, ?)", rows)
        connection.execute("COMMIT")
    once = [(item,) for item in ("007", "2.5", str(2**62 + 1), r"\xff", "tea")]
    wanted = {("7",): 3001, (): 1} | dict.fromkeys(once, 1)
    assert baskets_of(read_transactions("a.sqlite", **LINES)) == wanted


def test_a_sqlite_index_does_not_reorder_the_rows():
    save("a.sqlite", lines=TABLE.append_column("remark", pa.array(["x" * 50] * 3)))
    execute("a.sqlite", 'CREATE INDEX by_item ON lines (item, "order")')
    assert ("tea", "jam") in baskets_of(read_transactions("a.sqlite", sequences=True, **LINES))


def test_the_types_of_postgres(postgres):
    execute(
        postgres,
        "CREATE TYPE product AS ENUM ('tea', 'jam')",
        'CREATE TABLE lines ("order" uuid, item product, paid money, tax numeric, at timestamptz)',
        "INSERT INTO lines SELECT md5('1')::uuid, item::product, 2.5, 0.25, '2024-05-01 10:00Z' "
        "FROM unnest(ARRAY['tea', 'jam']) AS item",
    )
    log = read_transactions(postgres, keep=["paid", "tax"], **LINES)
    assert [basket[:3] for basket in baskets_of(log)] == [(("jam", "tea"), "2.50", "0.25")]


def test_a_query_that_fails_late_gives_no_result(postgres):
    query = 'SELECT n AS "order", 1 / (300000 - n) AS item FROM generate_series(1, 400000) AS n'
    with pytest.raises(PosetraError, match="division by zero"):
        read_transactions(database=postgres, sql=query, memory_limit="300MB", **LINES)


def test_the_usual_variables(postgres, port, monkeypatch):
    save(postgres, lines=TABLE)
    settings = {"HOST": "127.0.0.1", "PORT": port, "USER": USER, "PASSWORD": PASSWORD}
    for name, value in (settings | {"DATABASE": "postgres"}).items():
        monkeypatch.setenv(f"PG{name}", str(value))
    assert baskets_of(read_transactions(database="postgresql://", **LINES)) == BASKETS


def test_no_password_is_shown_or_kept(postgres, port, cli):
    save(postgres, lines=order_lines(2000), aisles=TABLE)
    place, query = f"127.0.0.1:{port}/postgres", ["--sql", "SELECT * FROM lines"]
    said = []
    for number, uri in enumerate(
        [
            postgres,
            f"postgres://{USER}:{PASSWORD}@{place}",
            f"postgresql+psycopg://{place}?password={PASSWORD}&user={USER}",
        ]
    ):
        stored = ["--store", "store", *(["--name", "run"] if number == 0 else [])]
        said += [cli("interactions", "--database", uri, *query, *FLAGS, *stored)]
        said += [cli("import", uri, *query, *FLAGS, "--store", "store", "--replace")]
        said += [cli("interactions", uri, code=2), cli("interactions", "a", uri, code=2)]
        said += [cli("interactions", "--database", uri, "--sql", "SELECT nothing", code=2)]
    said += [cli("report", "run", "--store", "store"), cli("list", "--store", "store")]
    assert not any("s3cr" in run.output for run in said)
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert not any(b"s3cr" in path.read_bytes() + bytes(path) for path in files)


def test_no_password_is_in_a_refusal_or_its_traceback(postgres, port, cli):
    place = f"127.0.0.1:{port}/postgres"
    for uri in [
        f"postgresql://{USER}:s3cr-wrong@{place}",
        f"postgresql://{USER}:s3cr%zz@{place}",
        f"postgresql://{USER}:s3cr@{place}?no_such_setting=1",
        f"postgresql://{USER}:s3cr@[127.0.0.1",
        f"mysql://{USER}:s3cr@{place}",
        f"host=127.0.0.1 port={port} password=s3cr",
        f"postgresql://{place}?user={USER}&password=a&s3cr",
        f"postgresql://{place}?user={USER}&pwd=s3cr",
        f"postgresql:/{USER}:s3cr@{place}",
        f"jdbc:sqlserver://127.0.0.1:{port};user={USER};password=s3cr",
    ]:
        for source in ({"source": uri}, {"database": uri}):
            with pytest.raises(PosetraError, match=r"127\.0\.0\.1") as refusal:
                read_transactions(**source)
            assert "s3cr" not in "".join(traceback.format_exception(refusal.value))
        assert "s3cr" not in cli("interactions", "--database", uri, code=2).output
    assert "s3cr" not in cli("interactions", "--database", f"{USER}:s3cr@{place}", code=2).output


@pytest.mark.parametrize("password", ["12/s3cr?a=b", "12?s3cr=b", "p@x?s3cr=b"])
def test_a_password_that_looks_like_parameters_is_refused_unseen(monkeypatch, cli, password):
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql", None)
    run = cli("interactions", f"postgresql://ann:{password}@db.invalid/shop", code=2)
    assert "%3F" in run.stderr and "s3cr" not in run.output


@pytest.mark.parametrize("before", ["", "rank", "interactions --layout"])
def test_no_password_is_in_a_usage_error(cli, before):
    run = cli(*before.split(), "postgresql://ann:s3cr@db.invalid/shop", code=2)
    assert "ann@db" in run.output and "s3cr" not in run.output


@pytest.mark.parametrize("secret", ["postgresql://ann:s3cr@db/shop", "host=db password=''a s3cr''"])
def test_no_password_of_a_query_is_shown(address, cli, secret):
    save(address, lines=TABLE)
    for query in [
        f"SELECT '{secret}', {' ' * 45} nothing FROM lines {' ' * 200} LIMIT 1",
        f"SELECT 1 FROM lines LIMIT 1 '{secret}'",
        secret.replace("''a s3cr''", "x"),
    ]:
        with pytest.raises(PosetraError) as refusal:
            read_transactions(database=address, sql=query)
        assert "s3cr" not in "".join(traceback.format_exception(refusal.value))
    query = f"SELECT * FROM lines WHERE item <> '{secret}'"
    run = cli("interactions", "lines", "--database", address, "--sql", query, code=2)
    assert tries(run) and "s3cr" not in run.output and "password is left out" in run.stderr
    stored = ["--store", "store", "--name", "run"]
    run = cli("interactions", "--database", address, "--sql", query, *FLAGS, *stored)
    files = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    assert "s3cr" not in run.output and not any(b"s3cr" in file for file in files)


def test_a_column_called_password_stays_in_a_try_line(cli):
    query = "SELECT * FROM lines WHERE password = 'x'"
    run = cli("interactions", "a", "--database", save("a.duckdb", a=TABLE), "--sql", query, code=2)
    assert query in tries(run)[0] and "left out" not in run.stderr


def test_no_password_of_a_side_table_is_in_a_try_line(postgres, write, cli):
    save(postgres, tasks=pa.table({"id": [1], "size": [3]}))
    flags = ["--id", "id", "--cutoff", "3", "--feature-file", postgres]
    run = cli("rank", "leaderboard", write("a.csv", "id,r\n1,a>b\n"), *flags, code=2)
    assert "s3cr" not in run.output and without_password(postgres) in tries(run)[0]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("postgresql://ann:p@ss/w:rd@db/shop", "postgresql://ann@db/shop"),
        ("postgresql://ann:123@db:5432/shop?user=b@c", "postgresql://ann@db:5432/shop?user=b@c"),
        ("postgresql://ann:12/x?a=b@db/shop", "postgresql://ann@db/shop"),
        (
            "postgresql://ann:p@x?a=b@db/shop?sslmode=allow",
            "postgresql://ann@db/shop?sslmode=allow",
        ),
        ("postgresql://db:5432/shop?a=b&password=x@y", "postgresql://db:5432/shop?a=b"),
        ("postgresql://db?password=x&y=z&port=1", "postgresql://db?port=1"),
        ("postgresql://db:5432/shop?user=a@b&password=x", "postgresql://db:5432/shop?user=a@b"),
        ("postgresql://db?sslpassword=x&password=y&port=1", "postgresql://db?port=1"),
        ("dbname=shop password='a b' port=1", "dbname=shop port=1"),
        ("C:/data/shop@home.duckdb", "C:/data/shop@home.duckdb"),
    ],
)
def test_an_address_without_its_password(given, shown):
    assert without_password(given) == shown


def test_a_missing_driver_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql", None)
    with pytest.raises(PosetraError, match="'postgres' extra"):
        read_transactions("postgresql://127.0.0.1/shop")


@pytest.mark.parametrize("name", ['a"b.csv', "a\\b.csv", "a\\new.csv", 'x","op":"OPEN"}.csv'])
def test_a_query_reads_and_knows_a_path_with_quotes_or_backslashes(write, cli, name):
    write(name, "order,item\n1,tea\n1,jam\n2,rye\n")
    query = f"FROM read_csv('{name}')"
    cli("decompose", "--sql", query, *FLAGS)
    assert "input" in cli("decompose", "--sql", query, *FLAGS, "--out", name, code=2).stderr
