"""What a column's name says of its role. Names break ties: the rows decide.

A name must be the role's word and nothing else but words such as 'id' or 'no', or end in the role's
word and 'id'. So ``Customer ID``, ``Kundennummer`` and ``crm_customer_id`` name a customer, and
``customer_age`` and ``order_total`` name no key.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, TypeAlias

from posetra.tables.names import words_of
from posetra.tables.times import MONTH_WORDS, WEEK_WORDS

Meaning: TypeAlias = Literal[
    "order", "subject", "item", "item name", "customer", "place", "quantity", "week", "day", "month"
]

_CODE = (
    "id|uuid|guid|key|no|nr|n|num|number|code|cd|ref|reference|barcode|unique|hash|nummer|numero"
    "|numer|codigo|codice|cod|kod|de|du|del|do|da|di|d"
)
_NAME = (
    "name|title|label|description|descr|desc|text|bezeichnung|beschreibung|nom|libelle|designation"
    "|nombre|descripcion|nome|descrizione|descricao|naam|omschrijving|nazwa|opis"
)
_ORDER = (
    "order|invoice|basket|transaction|trans|txn|tid|receipt|ticket|cart|bill|session|purchase"
    "|visit|trip|checkout|bestell|bestellung|auftrag|rechnung|beleg|bon|kassenbon|warenkorb"
    "|transaktion|commande|facture|panier|pedido|factura|orden|transaccion|ordine|fattura|scontrino"
    "|transazione|fatura|encomenda|bestelling|factuur|zamowieni[ea]|paragonu?|faktur[ay]|kvitto"
)
_SUBJECT = "sample|tumou?r|patient|donor|subject|specimen|participant|respondent|person|case|probe"
_ITEM = (
    "item|product|prod|sku|article|stock(?=.)|upc|ean|gtin|asin|plu|good|gene|symbol|artikel|ware"
    "|produktu?|gen|produit|producto|articulo|prodotto|articolo|produto|artigo|towar"
)
_CUSTOMER = (
    "customer|cust|client|household|hshd|hh|member|membership|user|shopper|buyer|visitor|account"
    "|loyalty|loyaltycard|card(?=id|n[or]|num)|guest|patron|email(?:address)?|kunden?|haushalt"
    "|kaufer|cliente|menage|hogar|klant|klienta?|kund|musteri|contact(?=id|name|n[or])"
)
_PLACE = (
    "shop|store|branch|site|outlet|location|restaurant|filiale?|laden|standort|magasin|boutique"
    "|tienda|sucursal|negozio|loja|winkel|filiaal|sklep|butik|magaza"
)
_QUANTITY = (
    "quantity|quantities|qty|units|pieces|pcs|menge|anzahl|stuck|stuckzahl|quantite|qte|cantidad"
    "|cant|unidades|quantita|qta|quantidade|qtde?|aantal|ilosc|antal|miktar|adet"
)
_DAY = "day|tag|jour|dia|giorno|dag|dzien"
_OF_SALE = f"{_ORDER}|sale|sales|calendar|fiscal|iso|index|idx|ofyear|ofthe"


def _named(word: str, beside: str = "") -> re.Pattern[str]:
    filler = f"(?:{_CODE}|{beside})" if beside else f"(?:{_CODE})"
    return re.compile(f"{filler}{{0,3}}(?:{word})s?{filler}{{0,3}}")


_MEANINGS: dict[Meaning, re.Pattern[str]] = {
    "order": _named(f"{_ORDER}|sale(?=id|no|num)", "sales|shopping|pos|web"),
    "subject": _named(_SUBJECT, f"{_SUBJECT}|name"),
    "item": _named(_ITEM, f"{_ITEM}|line|order|menu|hugo|purchased|bought|variant"),
    "item name": _named(_NAME, f"{_ITEM}|line|menu|short|long"),
    "customer": _named(_CUSTOMER, f"{_CUSTOMER}|card|name|billing|(?:bill|sell|sold)to"),
    "place": _named(_PLACE, f"{_PLACE}|name"),
    "quantity": _named(_QUANTITY, f"{_ITEM}|line|order|ordered|sales|sold|purchased"),
    "week": _named(WEEK_WORDS, _OF_SALE),
    "day": _named(_DAY, _OF_SALE),
    "month": _named(MONTH_WORDS, _OF_SALE),
}

_NOUN = re.compile(
    "order|invoice|basket|transaction|receipt|ticket|cart|bill|session|purchase|visit|trip|sample"
    "|tumou?r|patient|subject|participant|respondent|customer|household|user|member"
)
_MEASURE = re.compile(
    "total|subtotal|sum|amount|amt|price|cost|value|revenue|sales|spend|spent|profit|tax|discount"
    "|disc|paid|count|size|length|weight|score|rating|points|age|cents|.*preis|.*betrag|.*summe"
    "|umsatz|prix|montant|precio|importe|prezzo|totale|preco|valor|prijs|cena"
)
_TRAIT = re.compile(
    "type|kind|category|class|status|method|channel|segment|tier|level|group|flag|coupon|promo"
    "|promotion|voucher|campaign|payment|currency|country|region|state|city|zip|postcode|postal"
    "|gender|sex|hour|minute|weekday|dow|season|quarter|year|days|cashier|employee|till|register"
    "|terminal|row|line|seq|sequence|land|pays|pais"
)
_NOT_SOLD = re.compile(
    r"stock|inventory|hand|available|remaining|left|reorder|min|max|per|pack|lager\w*|bestand\w*"
    "|warehouse|shelf|case|box|discount|price|cost|limit"
)
_UNITS = re.compile("units|pieces|pcs|stuck|unidades")
_TILL = re.compile("till|register|terminal|pos|lane|kass[ae](n.*)?|caisse|caja|cassa|caixa")
_TIME = re.compile("date|time|timestamp|datetime|ts|epoch|at|.*datum|zeit|fecha|data")
_LATER_TIME = re.compile(r"ship\w*|deliver\w*|fulfil\w*|sent|paid|due|updated|modified|liefer\w*")
_OTHER_TIME = re.compile(
    r"birth\w*|dob|signup|joined|registered|since|first|last|expir\w*|cancel\w*|refund\w*"
    r"|launch\w*|export\w*|loaded|geburt\w*"
)


@lru_cache(maxsize=1024)
def _words(name: str) -> tuple[str, ...]:
    """'InvoiceNo' as ('invoice', 'no'), without accents and numbers."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return tuple(filter(str.isalpha, words_of(plain)))


def is_named(name: str, *meanings: Meaning) -> bool:
    """Whether a column's name has any of these meanings. One of a series, as order_3, has none."""
    if re.search(r"\d", name):
        return False
    words = _words(name)
    forms = ["".join(words)]
    if words[-1:] == ("id",) and not any(map(_TRAIT.fullmatch, words[:-2])):
        # An item has other people's ids too, as in Entrez_Gene_Id.
        forms += [last for last in ["".join(words[-2:])] if not _MEANINGS["item"].fullmatch(last)]
    return any(_MEANINGS[meaning].fullmatch(form) for meaning in meanings for form in forms)


def item_series(name: str) -> str | None:
    """What a name such as 'item3', 'Artikel 3' or 'Item 3 Name' shares with its series."""
    stem, numbers = re.subn(r"\d+", "", name)
    is_item = is_named(stem, "item") or (is_named(stem, "item name") and len(_words(stem)) > 1)
    return " ".join(_words(stem)) if numbers == 1 and is_item else None


def counted_noun(name: str) -> str | None:
    """The English word in an id's name for what it counts, as 'invoice' in 'InvoiceNo'."""
    return next(filter(_NOUN.fullmatch, reversed(_words(name))), None)


def is_code(name: str) -> bool:
    """Whether a name says that the column holds ids, as 'Row ID' and 'sku' do."""
    return not {"id", "tid", "code", "key", "no", "nr", "number", "sku"}.isdisjoint(_words(name))


def is_measure(name: str) -> bool:
    """Whether a name says that the column holds amounts, as 'order_total' does."""
    measured = any(map(_MEASURE.fullmatch, _words(name))) or is_named(name, "quantity")
    return measured and not is_named(name, "order", "item")


def mentions_quantity(name: str) -> bool:
    """Whether a name may be that of a quantity sold, as 'Qty Dispensed' is. 'Stock Qty' is not."""
    words = _words(name)
    counts = is_named(name, "quantity") or any(is_named(word, "quantity") for word in words)
    return counts and not any(map(_NOT_SOLD.fullmatch, words))


def is_plain_quantity(name: str) -> bool:
    """Whether a name can hardly mean anything but the quantity sold. 'Units' may be a pack's."""
    return is_named(name, "quantity") and not _UNITS.fullmatch("".join(_words(name)))


def is_trait(name: str) -> bool:
    """Whether a name says that the column sorts rows into kinds, as 'payment_method' does."""
    return any(map(_TRAIT.fullmatch, _words(name))) and not is_named(name, "item", "item name")


def is_till(name: str) -> bool:
    """Whether a name is that of a place or a till, each of which may number its own receipts."""
    return is_named(name, "place") or any(map(_TILL.fullmatch, _words(name)))


def is_time(name: str) -> bool:
    """Whether a name says that the column holds times, as 'created_at' does."""
    return any(map(_TIME.fullmatch, _words(name)))


def is_later_time(name: str) -> bool:
    """Whether a name is that of a time soon after a sale, as 'Ship Date' is."""
    return any(map(_LATER_TIME.fullmatch, _words(name)))


def is_other_time(name: str) -> bool:
    """Whether a name is that of a time which says nothing of a sale, as 'birth_date' is."""
    return any(map(_OTHER_TIME.fullmatch, _words(name)))
