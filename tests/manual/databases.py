"""The files of docs/databases.md."""

import sqlite3
from contextlib import closing

import duckdb


def prepare():
    with duckdb.connect("shop.duckdb") as shop, closing(sqlite3.connect("sales.sqlite")) as sales:
        shop.execute("CREATE TABLE lines AS FROM 'orders.csv'")
        shop.execute("CREATE TABLE products AS SELECT DISTINCT product, product AS name FROM lines")
        sales.execute('CREATE TABLE lines ("order", product, shop)')
        sales.executemany("INSERT INTO lines VALUES (?, ?, ?)", shop.table("lines").fetchall())
        sales.commit()
