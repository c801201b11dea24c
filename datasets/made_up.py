"""The made-up files of ``posetra demo`` and the README, in which the truth is known."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.csv

from posetra.numerics.arrays import Floats

_SHELVES = {
    "bread": ["white loaf", "brown loaf", "rye loaf"],
    "milk": ["whole milk", "skimmed milk", "oat milk"],
    "fruit": ["apples", "bananas", "lemons", "grapes", "pears"],
    "vegetables": ["onions", "carrots", "tomatoes", "potatoes", "lettuce"],
    "pasta": ["spaghetti", "penne"],
    "sauces": ["pasta sauce", "salsa", "ketchup"],
    "cheese": ["parmesan", "cheddar"],
    "snacks": ["tortilla chips", "peanuts", "biscuits"],
    "spirits": ["gin", "rum"],
    "soft drinks": ["tonic", "cola", "water"],
    "household": ["soap", "bin bags", "foil"],
}
_PRODUCTS = [name for shelf in _SHELVES.values() for name in shelf]
_BRINGS = [
    ("spaghetti", "pasta sauce", 0.35),
    ("gin", "tonic", 0.4),
    ("tortilla chips", "salsa", 0.3),
]
_RECIPES = [
    *((first, second, 0.6) for first, second, _ in _BRINGS),
    ("spaghetti", "parmesan", 0.4),
    ("penne", "pasta sauce", 0.5),
    ("tonic", "lemons", 0.4),
    ("rum", "cola", 0.6),
    ("lettuce", "tomatoes", 0.5),
]
_REPLACES = [("white loaf", "brown loaf"), ("whole milk", "skimmed milk")]


def order_lines(
    households: int = 600, seed: int = 0, brings: Sequence[tuple[str, str, float]] = _BRINGS
) -> pa.Table:
    """Shoppers with habits and trips of all sizes. Only ``brings`` and ``_REPLACES`` interact."""
    rng = np.random.RandomState(seed)
    household = np.repeat(np.arange(households), rng.randint(5, 40, households))
    habits = 0.15 * rng.gamma(0.8, 1 / 0.8, (households, len(_PRODUCTS)))
    rates = habits[household] * rng.lognormal(0, 0.6, (len(household), 1))
    bought = rng.random_sample(rates.shape) < 1 - np.exp(-rates)
    column = dict(zip(_PRODUCTS, bought.T, strict=True))
    for first, second, chance in brings:
        column[second] |= column[first] & (rng.random_sample(len(bought)) < chance)
    for first, second in _REPLACES:
        column[second] &= ~column[first] | (rng.random_sample(len(bought)) < 0.25)
    order, product = np.nonzero(bought)
    prices = rng.uniform(1, 6, len(_PRODUCTS)).round(2)
    return pa.table(
        {
            "order": order + 1,
            "household": household[order] + 1,
            "product": np.take(_PRODUCTS, product),
            "price": prices[product],
        }
    )


def sales(customers: int = 600) -> pa.Table:
    """A till's export of half a year, in which more products bring others with them."""
    lines = order_lines(customers, 1, _RECIPES)
    order = lines["order"].to_numpy()
    day = np.random.RandomState(1).randint(0, 181, order.max() + 1)
    receipt = 100_000 + day.argsort(kind="stable").argsort()
    columns = {
        "receipt": receipt[order],
        "date": np.datetime64("2025-01-01") + day[order],
        "customer": lines["household"],
        "product": lines["product"],
        "price": lines["price"],
    }
    return pa.table(columns).sort_by("receipt")


def carts() -> pa.Table:
    """Carts at the shop of ``sales``: a customer's, a stranger's, and a customer's empty one."""
    return pa.table(
        {
            "receipt": [1, 1, 2, 3],
            "customer": [17, 17, None, 42],
            "product": ["gin", "spaghetti", "rum", None],
        }
    )


def products() -> pa.Table:
    """The shelf of each product."""
    shelves = [shelf for shelf, names in _SHELVES.items() for _ in names]
    return pa.table({"product": _PRODUCTS, "shelf": shelves})


def votes(games: int = 900, seed: int = 0) -> pa.Table:
    """Votes between six chat models, of which two are best and three are about level."""
    strengths = {
        "atlas": 0.8,
        "birch": 0.7,
        "comet": 0.1,
        "delta": 0.0,
        "ember": -0.1,
        "flint": -1.0,
    }
    rng, names, strength = (
        np.random.RandomState(seed),
        [*strengths],
        np.array([*strengths.values()]),
    )
    left, right = rng.random_sample((games, len(names))).argsort(1).T[:2]
    lead = strength[left] - strength[right] + rng.logistic(size=games)
    winner = np.select([lead > 0.25, lead < -0.25], ["left", "right"], "tie")
    return pa.table(
        {"left": np.take(names, left), "right": np.take(names, right), "winner": winner}
    )


def trials(plots: int = 150, seed: int = 0) -> pa.Table:
    """The yield of five varieties on each plot. Each variety likes its own weather."""
    likes = {
        "amber": (0.1, 0.9),
        "bronze": (0.9, 0.2),
        "copper": (0.5, 0.5),
        "dune": (0.2, 0.2),
        "elm": (0.8, 0.8),
    }
    rng = np.random.RandomState(seed)
    weather: Floats = rng.random_sample((plots, 2)).round(2)
    yields = 8 - 6 * ((weather[:, None] - np.array([*likes.values()])) ** 2).sum(2)
    yields += rng.normal(0, 0.3, yields.shape)
    plot, variety = np.indices(yields.shape).reshape(2, -1)
    return pa.table(
        {
            "plot": plot + 1,
            "rain": weather[plot, 0],
            "sun": weather[plot, 1],
            "variety": np.take([*likes], variety),
            "yield": yields.ravel().round(2),
        }
    )


def new_plots() -> pa.Table:
    """Plots for which a variety must be chosen."""
    return pa.table(
        {"plot": ["hill", "marsh", "valley"], "rain": [0.1, 0.9, 0.65], "sun": [0.9, 0.25, 0.65]}
    )


FILES = {
    "orders.csv": order_lines,
    "products.csv": products,
    "sales.csv": sales,
    "carts.csv": carts,
    "votes.csv": votes,
    "trials.csv": trials,
    "new.csv": new_plots,
}


def as_csv(name: str) -> bytes:
    """One of ``FILES``."""
    content = pa.BufferOutputStream()
    pyarrow.csv.write_csv(FILES[name](), content)
    return bytes(content.getvalue())
