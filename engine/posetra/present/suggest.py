"""The words and tables of ``suggest``."""

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import in_words, percent
from posetra.present.presenter import Presenter

_RULES = {"popularity": "the best sellers", "own frequency": "the customer's own most bought"}


class SuggestPresenter(Presenter):
    """The suggestions, and how well the model did on baskets that it had not seen."""

    title = "Suggestions for a cart"
    question = "Which item belongs with a cart?"
    key = (
        "If one item is missing from the cart, chance is the probability that it is this one. "
        "because names what raised it most. In the backtest, mrr is the mean of 1 / the hidden "
        "item's position."
    )

    def headlines(self) -> list[str]:
        if "suggestions" not in self.report_tables():
            return []
        items = self.result.parameters.get("items")
        cart = f"a cart with {in_words(items, 'and', most=6)}" if items else "this cart"
        return [
            f"The likeliest item to be missing from {cart} is {row.get('name') or row['item']}, "
            f"with a chance of {percent(row['chance'])}."
            for row in self.result["suggestions"][:1].to_pylist()
        ]

    def findings(self) -> list[str]:
        facts = self.facts
        model, *rules = self.result["backtest"].to_pylist()
        which = "recent" if facts["held_out"] == "latest" else "held-out"
        tested = counted(facts["backtest_baskets"], f"{which} {self.noun}")
        against = " and ".join(f"{percent(r['hit_rate'])} for {_RULES[r['method']]}" for r in rules)
        sentences = [
            f"With one item hidden in each of {tested}, the model's top {facts['backtest_pick']} "
            f"held it {percent(model['hit_rate'])} of the time, against {against}.",
            f"Its chances predicted {percent(model['predicted_hit_rate'])}.",
        ]
        if not facts["beats_baselines"]:
            level = " or ".join(_RULES[rule] for rule in facts["not_beaten"].split(","))
            sentences[0] += f" It does not clearly beat {level}."
        return sentences

    def method(self) -> list[str]:
        facts = self.facts
        learned = f"Learned from {counted(facts['transactions'], self.noun)}"
        if facts["customers"]:
            learned += f" of {counted(facts['customers'], 'customer')}"
        if facts["linked_items"] < facts["items"]:
            learned += (
                f". Of {facts['items']:,} items, the {facts['linked_items']:,} commonest have "
                "links of their own"
            )
        if facts["held_out"] == "latest" and facts["customers"]:
            learned += f". A purchase counts half after {facts['half_life']:,.3g} days"
        return [f"{learned}."]

    def leading_tables(self) -> list[str]:
        return [name for name in ("suggestions", "backtest") if name in self.result]

    def report_tables(self) -> list[str]:
        """Suggestions for a customer show their habits, and a file's carts have order ids."""
        harmless = self.facts["carts"] == 1 and not self.facts["personal"]
        return ["suggestions"] * harmless + ["backtest", "calibration"]

    def columns(self, name: str) -> list[views.Column] | None:
        if name == "backtest":
            rates = [_share("hit_rate", "hit rate"), _share("predicted_hit_rate", "predicted")]
            return [views.plain("method"), *rates, views.figures("mrr", ".3f")]
        if name == "calibration":
            return [
                views.interval("chances", "lower", "upper"),
                views.figures("suggestions", ",.0f"),
                _share("chance", "mean chance"),
                _share("share", "were right"),
            ]
        if name != "suggestions":
            return None
        labelled = "name" in self.result[name].column_names
        return [
            *([views.plain("cart")] if self.facts["carts"] > 1 else []),
            views.plain("position"),
            views.plain("item"),
            *([views.plain("name")] if labelled else []),
            _share("chance", "chance"),
            views.items("because_names" if labelled else "because", "because", ", "),
        ]


def _share(key: str, heading: str) -> views.Column:
    return views.figures(key, ".1%", heading)
