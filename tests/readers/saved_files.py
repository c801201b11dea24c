"""Made-up games and orders, saved as people and systems save them, each with its right result.

A case is a file's text, the flags that its owner would give, and what it holds: games as (first, second, result) with a
result of 1, 0 or -1, or baskets as sets.
"""

# A case to a line keeps these lists readable as tables.
# ruff: noqa: E501

import csv
import datetime as dt
import io
import itertools
import json
import random
from collections import Counter
from dataclasses import dataclass, field

CLUBS = ["Alvik", "Brenn", "Castor", "Dorne", "Elmau", "Falun", "Gorizia", "Hamar"]
MODELS = ["orca-7b", "lynx-2", "heron-large", "ibis-mini", "newt-1.5", "tapir-70b"]
GOODS = [
    f"{kind} {good}"
    for good in ("tea", "soap", "rice", "candle", "honey", "towel", "pasta", "cocoa")
    for kind in ("Plain", "Fine", "Wild", "Dark", "Mild")
]


@dataclass
class Case:
    name: str
    text: str
    flags: str
    games: list | None = None
    baskets: list | None = None
    roles: dict = field(
        default_factory=dict
    )  # The column of a role, or None where no column may get it.
    note: str = ""  # A pattern that the messages must hold.
    may_stop: bool = False  # A refusal that holds `note` is right too.


def table(header, rows, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(
        [*([header.split(",")] if header else []), *rows]
    )
    return out.getvalue()


def day(number, form="%Y-%m-%d", minutes=0):
    return (dt.datetime(2024, 2, 5, 8) + dt.timedelta(days=number, minutes=minutes)).strftime(form)


def play(size, labels=CLUBS, ties=True):
    """Rows of (number, first, second, first's goals, second's goals, result). Earlier labels are stronger."""
    rng, rows = random.Random(size), []
    while len(rows) < size:
        pair = rng.sample(labels, 2)
        x, y = (
            sum(rng.random() < 0.55 - 0.04 * labels.index(side) for _ in range(5)) for side in pair
        )
        if ties or x != y:
            rows.append((len(rows), *pair, x, y, (x > y) - (x < y)))
    return rows


def pick(result, first, tie, second):
    return (tie, first, second)[result]


def games(
    name, flags, header, row, size, labels=CLUBS, delimiter=",", ties=True, more=(), **expected
):
    """`row` makes a game's row, or a list of its rows."""
    played = play(size, labels, ties)
    made = [row(*game) for game in played]
    rows = [line for each in made for line in (each if isinstance(each, list) else [each])]
    return Case(
        name,
        table(header, [*rows, *more], delimiter),
        flags,
        [(g[1], g[2], g[5]) for g in played],
        **expected,
    )


def from_rankings(rankings):
    """The games within rankings, which are {label: position}."""
    return [
        (a, b, (r[a] < r[b]) - (r[a] > r[b]))
        for r in rankings
        for a, b in itertools.combinations(r, 2)
    ]


# fmt: off
def game_rows():
    g = games
    yield g("glob_de.csv", "--sides Heim,Gast --scores Tore*", "Spieltag,Tore Gast,Tore Heim,Heim,Gast,Zuschauer", lambda n, a, b, x, y, r: (n // 4 + 1, y, x, a, b, 900 + n * 37 % 811), 120, delimiter=";")
    yield g("glob_nba.csv", "--sides TEAM_HOME,TEAM_VISITOR --scores PTS_*", "GAME_ID,PTS_visitor,REB_visitor,TEAM_VISITOR,PTS_home,REB_home,TEAM_HOME", lambda n, a, b, x, y, r: (22000 + n, 90 + 4 * y, 30 + n % 17, b, 90 + 4 * x, 30 + n % 13, a), 900, ties=False)
    yield g("second_b.csv", "--sides prompt_a,prompt_b --outcome b_preferred", "rater,b_preferred,prompt_a,prompt_b", lambda n, a, b, x, y, r: (f"r{n % 9}", r < 0, a, b), 200, MODELS, ties=False)
    yield g("second_away.csv", "--sides home,away --best away_win", "season,away_win,home,away,neutral", lambda n, a, b, x, y, r: (2020 + n // 30, pick(r, 0, 0.5, 1), a, b, int(n % 7 == 0)), 90)
    yield g("points_fbref.csv", "--sides Squad,Opponent --scores GF,GA", "Date,Squad,Venue,GF,GA,Opponent,Poss", lambda n, a, b, x, y, r: [(day(n), a, "Home", x, y, b, 40 + n % 20), (day(n), b, "Away", y, x, a, 60 - n % 20)], 150)
    yield g("points_es.csv", "--sides equipo,rival --scores goles_favor,goles_contra", "jornada,rival,equipo,goles_contra,goles_favor", lambda n, a, b, x, y, r: [(n + 1, b, a, y, x), (n + 1, a, b, x, y)], 40)
    yield g("bye_swiss.csv", "--sides White,Black --outcome Result", "Rd,Bd,White,Result,Black", lambda n, a, b, x, y, r: (n // 3 + 1, n % 3 + 1, a, pick(r, "1 - 0", "½ - ½", "0 - 1"), b), 45, more=[(i + 1, 4, c, "1 - 0", "-bye-") for i, c in enumerate(CLUBS)], note="(?i)bye")
    yield g("bye_de.csv", "--sides Spieler1,Spieler2 --scores Sätze1,Sätze2", "Spieler1,Spieler2,Sätze1,Sätze2", lambda n, a, b, x, y, r: (a, b, x, y), 80, delimiter=";", more=[(c, "spielfrei", 3, 0) for c in CLUBS], note="spielfrei")
    yield g("spelt_stop.csv", "--sides host,guest --outcome winner", "host,guest,winner", lambda n, a, b, x, y, r: (a, b, pick(r, a, "draw", b)), 70, ["St. Aune", "St Aune", *CLUBS[:3]], note=r"St\. Aune.*St Aune|St Aune.*St\. Aune")
    yield g("spelt_accent.csv", "--sides local,visitante --scores goles_local,goles_visitante", "local,goles_local,goles_visitante,visitante", lambda n, a, b, x, y, r: (a, x, y, b), 300, ["Peñalba", *CLUBS[:4], "PENALBA"], note="Note.*(Peñalba.*PENALBA|PENALBA.*Peñalba)")
    yield g("bad_arena.csv", "--sides model_a,model_b --outcome winner", "question_id,model_a,model_b,winner,judge,turn,anony,language,tstamp", lambda n, a, b, x, y, r: (f"q{n:05x}", a, b, pick(r, "model_a", ("tie", "tie (bothbad)")[n % 2], "model_b"), f"user_{n % 211}", 1 + (n % 9 == 0), True, ("English", "German")[n % 5 == 0], 1.7e9 + n * 61.5), 3000, MODELS)
    yield g("bad_vote.csv", "--sides left_model,right_model --outcome type", "type,right_model,left_model", lambda n, a, b, x, y, r: (pick(r, "leftvote", ("tievote", "bothbad_vote")[n % 2], "rightvote"), b, a), 150, MODELS)
    yield g("log_wl.csv", "--sides Tm,Opp --outcome W/L", "Date,Opp,W/L,Tm", lambda n, a, b, x, y, r: [(day(n), b, pick(r, "W", "T", "L"), a), (day(n), a, pick(r, "L", "T", "W"), b)], 200)
    yield g("log_fr.csv", "--sides équipe,adversaire --outcome résultat", "match,équipe,adversaire,résultat", lambda n, a, b, x, y, r: [(n, a, b, pick(r, "Victoire", "Nul", "Défaite")), (n, b, a, pick(r, "Défaite", "Nul", "Victoire"))], 60, delimiter=";")
    yield g("chess_pgn.csv", "--sides White,Black --outcome Result", "Event,Black,White,Result,BlackElo,WhiteElo,ECO", lambda n, a, b, x, y, r: ("Open", b, a, pick(r, "1-0", "1/2-1/2", "0-1"), 2400 - 30 * CLUBS.index(b) + n % 7, 2400 - 30 * CLUBS.index(a) + n % 5, f"B{n % 40:02}"), 400, more=[("Open", "Alvik", "Brenn", "*", 2400, 2370, "B01")])
    yield g("chess_de.csv", "--sides Weiß,Schwarz --outcome Ergebnis", "Runde,Weiß,Schwarz,Ergebnis", lambda n, a, b, x, y, r: (n // 4 + 1, a, b, pick(r, "1:0", "0,5:0,5", "0:1")), 36, delimiter=";")
    yield g("hda_odds.csv", "--sides HomeTeam,AwayTeam --outcome FTR", "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTHG,HTAG,HTR,HS,AS,B365H,B365D,B365A", lambda n, a, b, x, y, r: ("E0", day(n // 3, "%d/%m/%Y"), a, b, x, y, pick(r, "H", "D", "A"), x // 2, y // 2, pick((x // 2 > y // 2) - (x // 2 < y // 2), "H", "D", "A"), 8 + n % 9, 6 + n % 7, 1.5 + n % 9 / 4, 3.25, 2 + n % 5 / 2), 380)
    yield g("hda_nl.csv", "--sides thuis,uit --outcome toto", "uit,thuis,toto", lambda n, a, b, x, y, r: (b, a, pick(r, "1", "X", "2")), 66)
    yield g("text_dash.csv", "--sides Home,Away --scores Score", "Wk,Day,Home,xG,Score,xG.1,Away,Referee", lambda n, a, b, x, y, r: (n // 4 + 1, "Sat", a, n * 7 % 30 / 10, f"{x}–{y}", n * 11 % 30 / 10, b, f"Ref {n % 6}"), 240)
    yield g("text_it.csv", "--sides Casa,Ospite --outcome Risultato", "Risultato,Casa,Ospite", lambda n, a, b, x, y, r: (f"{x} : {y} ({x // 2}:{y // 2})", a, b), 50, delimiter=";")
    yield g("codes_p.csv", "--sides p1,p2 --outcome victor", "victor,map,p2,p1,turns", lambda n, a, b, x, y, r: (pick(r, 1, 0, 2), f"map{n % 4}", b, a, 20 + n % 31), 500)
    yield g("codes_float.csv", "--sides system1,system2 --outcome preference", ",system1,system2,preference", lambda n, a, b, x, y, r: (n, a, b, pick(r, "1.0", "0.0", "2.0")), 75, MODELS)
    yield g("soft_b.csv", "--sides policy_a,policy_b --outcome prob_b_better", "prob_b_better,policy_a,policy_b,seed", lambda n, a, b, x, y, r: (round(0.5 + (y - x) * 0.09, 2), a, b, n % 3), 140, MODELS)
    yield g("soft_percent.csv", "--sides left,right --outcome left_win_pct", "left,right,left_win_pct", lambda n, a, b, x, y, r: (a, b, f"{50 + (x - y) * 9}%"), 60, MODELS)
    yield g("doubles_padel.csv", "--sides team1_player1,team1_player2,team2_player1,team2_player2 --outcome winning_team", "team1_player1,team1_player2,team2_player1,team2_player2,winning_team", lambda n, a, b, x, y, r: (a, a + "son", b, b + "son", pick(r, 1, 0, 2)), 80, ties=False, note="(?i)teams", may_stop=True)
    yield g("doubles_kicker.csv", "--sides red_front,red_back,blue_front,blue_back --best winner", "winner,red_front,blue_front,red_back,blue_back", lambda n, a, b, x, y, r: (pick(r, "red", "", "blue"), *(side + "son" * ((n + at // 2) % 2) for at, side in enumerate((a, b, a, b)))), 50, ties=False, note="(?i)teams", may_stop=True)
    yield g("total_sum.csv", "--sides Heim,Gast --scores Heimtore,Gasttore", "Datum,Heim,Gast,Heimtore,Gasttore", lambda n, a, b, x, y, r: (day(n, "%d.%m.%Y"), a, b, x, y), 44, delimiter=";", more=[("Summe", "", "", 97, 88)])
    yield g("total_grand.csv", "--sides home,away --scores home_pts,away_pts", "home,away,home_pts,away_pts", lambda n, a, b, x, y, r: (a, b, x, y), 130, more=[("Grand Total", "", 301, 277)])
    for name, flags, header, row in [("ties_word.csv", "--sides a,b --outcome verdict", "a,b,verdict", ("draw",)), ("ties_nil.csv", "--sides home,away --scores hg,ag", "home,away,hg,ag", (1, 1))]:
        pairs = [game[1:3] for game in play(30)]
        yield Case(name, table(header, [(*p, *row) for p in pairs]), flags, [(*p, 0) for p in pairs], note=r"(?i)\btie", may_stop=True)

    yield g("plain_results.csv", "", "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral", lambda n, a, b, x, y, r: (day(n), a, b, x, y, ("Friendly", "Cup")[n % 3 == 0], f"Town {n % 12}", a if n % 9 else CLUBS[n % 8], n % 9 == 0), 700)
    yield g("plain_tennis.csv", "", "tourney,surface,winner_name,winner_age,loser_name,loser_age,score,minutes", lambda n, a, b, x, y, r: (f"T{n // 15}", "Clay", pick(r, a, "", b), 20 + n % 13, pick(r, b, "", a), 20 + n % 11, f"6-{n % 5} 6-{n % 3}", 60 + n % 70), 260, ties=False)
    yield g("plain_flags.csv", "", "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie", lambda n, a, b, x, y, r: (30192 + n * 977, a, b, int(r > 0), int(r < 0), int(r == 0)), 600, MODELS)
    yield g("plain_cricket.csv", "", "id,team1,team2,toss_winner,toss_decision,winner,win_by_runs,win_by_wickets", lambda n, a, b, x, y, r: (n + 1, a, b, (a, b)[n * 7 % 3 % 2], ("bat", "field")[n % 2], pick(r, a, "", b), n % 2 * (n % 40), (1 - n % 2) * (n % 9)), 180, ties=False)
    yield g("plain_survey.csv", "", "Timestamp,Participant,Option A,Option B,Which did you prefer?", lambda n, a, b, x, y, r: (day(n // 20, "%m/%d/%Y %H:%M:%S", n), f"P{n // 10}", a, b, pick(r, "Option A", "No preference", "Option B")), 120)
    yield g("plain_fights.csv", "", "R_fighter,B_fighter,R_odds,B_odds,date,Winner", lambda n, a, b, x, y, r: (a, b, n * 37 % 400 - 200, n * 53 % 400 - 200, day(n), pick(r, "Red", "Draw", "Blue")), 210)
    yield g("plain_pt.csv", "", "rodada,mandante,visitante,vencedor,mandante_placar,visitante_placar", lambda n, a, b, x, y, r: (n // 4 + 1, a, b, pick(r, a, "-", b), x, y), 152)
    yield g("plain_bare.csv", "", "", lambda n, a, b, x, y, r: (day(n), a, x, b, y), 64)
    yield g("plain_elo.csv", "", "date,team1,team2,elo1,elo2,prob1,prob2,score1,score2", lambda n, a, b, x, y, r: (day(n), a, b, 1500 + n * 7 % 90, 1500 + n * 11 % 90, (30 + n % 40) / 100, (70 - n % 40) / 100, x, y), 330)
    yield g("plain_loser.csv", "", "loser,winner,voter", lambda n, a, b, x, y, r: (pick(r, b, "", a), pick(r, a, "", b), f"v{n % 14}"), 96, ties=False)
    yield g("plain_lichess.csv", "", "id,rated,turns,victory_status,winner,white_id,white_rating,black_id,black_rating", lambda n, a, b, x, y, r: (f"g{n:04x}", n % 3 > 0, 20 + n % 60, ("mate", "resign")[n % 2] if r else "draw", pick(r, "white", "draw", "black"), a, 1500 + n % 97, b, 1500 + n % 89), 420)
    yield g("plain_placed.csv", "", "player_a,player_b,place_a,place_b", lambda n, a, b, x, y, r: (a, b, 1 + (r < 0), 1 + (r > 0)), 58, ties=False)


def game_tables():
    played = [(g[1], g[2], g[5]) for g in play(310, ties=False)]
    wins = Counter((a, b) if r > 0 else (b, a) for a, b, r in played)
    pairs = list(itertools.combinations(CLUBS, 2))
    yield Case("matrix_r.csv", table("," + ",".join(CLUBS[::-1]), [(a, *("NA" if a == b else wins[a, b] for b in CLUBS[::-1])) for a in CLUBS]), "--scores " + ",".join(CLUBS), played)
    yield Case("matrix_total.tsv", table(",".join(["Spieler", *CLUBS, "Total"]), [(a, *("-" if a == b else wins[a, b] for b in CLUBS), sum(wins[a, b] for b in CLUBS)) for a in CLUBS], "\t"), "--scores 2,3,4,5,6,7,8,9", played)
    yield Case("counts_bt.csv", table("home.team,away.team,home.wins,away.wins", [(a, b, wins[a, b], wins[b, a]) for a, b in pairs]), "--sides home.team,away.team --scores home.wins,away.wins", played)
    yield Case("counts_wl.csv", table("Engine,Opponent,Games,Won,Drawn,Lost", [(a, b, wins[a, b] + wins[b, a] + 2, wins[a, b], 2, wins[b, a]) for a, b in pairs]), "--sides Engine,Opponent --scores Won,Lost", played + 2 * [(*p, 0) for p in pairs])

    rng = random.Random(1)
    tasks = ["MMLU", "ARC", "GSM8K", "HellaSwag", "WinoGrande", "PIQA", "BoolQ", "DROP"]
    for name, first, columns, flags in [("rows_llm.csv", "Model Name", tasks, ",".join(tasks)), ("rows_folds.csv", "Verfahren", [f"fold{i}" for i in range(30)], "fold*")]:
        runs = [dict(zip(MODELS, rng.sample(range(100, 600), 6), strict=False)) for _ in columns]
        yield Case(name, table(",".join([first, *columns]), [(m, *((1000 - run[m]) / 1000 for run in runs)) for m in MODELS]), "--scores " + flags, from_rankings(runs))
    shown = [rng.sample(CLUBS, 4) for _ in range(90)]
    chosen = from_rankings([dict(zip(s, (1, 2, 2, 3), strict=False)) for s in shown])
    for name, header, flags, marks in [("maxdiff_most.csv", "resp,task,brand,answer", "--id resp,task --label brand --score answer", ("Most", "", "", "Least")), ("maxdiff_bw.csv", "person,block,option,bw", "--id person,block --label option --score bw", ("B", "-", "-", "W"))]:
        yield Case(name, table(header, [(n // 6, n % 6, *line) for n, s in enumerate(shown) for line in sorted(zip(s, marks, strict=False))]), flags, [game for game in chosen if game[2]])
    for name, labels, top in [("zero_top3.csv", CLUBS[:5], 3), ("zero_top2.csv", CLUBS[:4], 2)]:
        ballots = [{c: i + 1 for i, c in enumerate(rng.sample(labels, rng.randint(top, top + 1)))} for _ in range(70)]
        yield Case(name, table(",".join(["voter", *labels]), [(f"v{n}", *(b.get(c, 0) for c in labels)) for n, b in enumerate(ballots)]), "--ranks " + ",".join(labels), from_rankings(ballots))
    for name, header, flags in [("case_choice.csv", "Choice 1,choice 2,CHOICE 3,Choice 4", "--ranking Choice*"), ("case_wahl.csv", "wahl_1,Wahl_2,Wahl_3,wahl_4", "--ranking wahl_*")]:
        yield Case(name, table(header, shown), flags, from_rankings([dict(zip(s, range(4), strict=False)) for s in shown]))
# fmt: on


@dataclass
class Line:
    row: int
    order: int
    position: int
    item: str
    quantity: int
    customer: int
    day: int
    total: float = 0
    size: int = 0

    def __post_init__(self):
        self.code = 40100 + GOODS.index(self.item) * 13
        self.price = 1.25 + GOODS.index(self.item) * 7 % 23 / 2
        self.kind = self.item.split()[1]

    def draw(self, salt, *values):
        """One of the values, the same for each line of the order."""
        return random.Random(f"{salt}{self.order}").choice(values)

    def stamp(self, form="%Y-%m-%d %H:%M:%S"):
        return day(self.day, form, self.order % 12 * 41 + self.order % 7)


def shop(orders, sizes=(1, 2, 2, 3, 3, 4, 6)):
    """The lines of twelve orders a day, from customers who each have their favourites."""
    rng, lines = random.Random(orders), []
    for order in range(orders):
        customer = rng.randrange(max(orders // 6, 5))
        items = dict.fromkeys(random.Random(customer).sample(GOODS, 3) + rng.sample(GOODS, 6))
        items = rng.sample(list(items), rng.choice(sizes))
        new = [
            Line(
                len(lines) + i + 1,
                order,
                i + 1,
                item,
                rng.choice((1, 1, 1, 2, 3)),
                customer,
                order // 12,
            )
            for i, item in enumerate(items)
        ]
        for line in new:
            line.total, line.size = sum(each.price * each.quantity for each in new), len(new)
        lines += new
    return lines


def by_order(lines):
    return [list(group) for _, group in itertools.groupby(lines, lambda line: line.order)]


def lines(
    name,
    flags,
    header,
    row,
    size,
    delimiter=",",
    key=None,
    bought=lambda line: True,
    edit=str,
    **expected,
):
    made = shop(size)
    baskets = [{line.item for line in order if bought(line)} for order in by_order(made)]
    text = table(header, map(row, sorted(made, key=key) if key else made), delimiter)
    return Case(
        name, edit(text), flags, baskets=[basket for basket in baskets if basket], **expected
    )


def baskets(
    name, flags, header, row, size, delimiter=",", sizes=(1, 2, 2, 3, 3, 4, 6), edit=str, **expected
):
    orders = by_order(shop(size, sizes))
    text = table(
        header, [row(order[0], order, [line.item for line in order]) for order in orders], delimiter
    )
    return Case(
        name,
        edit(text),
        flags,
        baskets=[{line.item for line in order} for order in orders],
        **expected,
    )


def insert(text, *pairs):
    rows = text.splitlines()
    for at, row in pairs:
        rows.insert(at, row)
    return "\n".join(rows) + "\n"


# fmt: off
def order_files():
    s, b = lines, baskets
    yield s("short_de.csv", "--id Beleg --item Artikel", "Beleg,Datum,Artikel,Menge,Rabatt,Bemerkung", lambda x: (7000 + x.order, day(x.day, "%d.%m.%Y"), x.item, x.quantity, *("10%", "Aktion")[: x.row % 7 // 3]), 200, ";")
    yield s("short_gift.tsv", "--id cart --item title", "title,cart,gift_message", lambda x: (x.item, f"c{x.order}", *["Enjoy"][: x.row % 25 == 0]), 40, "\t")
    yield s("options_pos.csv", "--id Ticket --item Dish", "Modifiers,Dish,Ticket,Price", lambda x: (["Large, No ice", "", "Small", "Gift wrap, Large, Ribbon"][x.row * 7 % 11 % 4], x.item, 300 + x.order, f"€{x.price:.2f}"), 150)
    yield s("options_tags.csv", "--id sale --item sku_name", "sale,tags,sku_name,qty", lambda x: (f"S{x.order}", json.dumps([x.kind, "new", "eco"][: 1 + x.code % 3]), x.item, x.quantity), 700)
    yield s("daily_bon.csv", "--id Bon --item Artikel", "Bon,Artikel,Betrag,Tag", lambda x: (x.order % 12 + 1, x.item, str(x.price).replace(".", ","), day(x.day, "%d.%m.%y")), 240, ";")
    yield s("daily_stamp.csv", "--id check_no --item menu_item", "opened,check_no,server,menu_item", lambda x: (x.stamp(), f"{x.order % 12 + 1:04}", x.draw(0, "Ana", "Bo", "Cy"), x.item), 96)
    yield s("rounded_comma.csv", "--id Bestellnummer --item Produkt", "Produkt,Bestellnummer,Zeitpunkt", lambda x: (x.item, f"4,0281{x.order // 9}E+15", x.stamp("%d.%m.%Y %H:%M")), 80, ";")
    yield s("rounded_zeros.csv", "--id txn --item name", "txn,created,name", lambda x: (f"{5.31e17 + x.order // 20 * 1e13:.5e}", x.stamp(), x.item), 300)
    yield b("times_x.csv", "--item Items --separator ;", "Items,Order #,Total", lambda x, o, i: ("; ".join(f"{y.quantity} x {y.item}" for y in o), f"#{1000 + x.order}", x.total), 120)
    yield b("times_square.csv", "--item Description --separator ,", "Date,Transaction ID,Description", lambda x, o, i: (day(x.day), f"t{x.order:04x}", ", ".join(f"{y.quantity} x " * (y.quantity > 1) + y.item for y in o)), 400)
    yield b("json_title.csv", "--item cart", "cart,session,total", lambda x, o, i: (json.dumps([{"id": y.row, "title": y.item, "price": y.price, "quantity": y.quantity} for y in o]), f"s{x.order}", x.total), 90)
    yield b("json_python.csv", "--item positionen", "nr,positionen", lambda x, o, i: (x.order, [{"menge": y.quantity, "artikel": y.item} for y in o]), 250, ";")
    yield b("nested_tuples.csv", "--item goods", "goods,ref", lambda x, o, i: ([(y.item, y.quantity) for y in o], f"R{x.order}"), 60)
    yield b("nested_parcels.tsv", "--item parcels", "shipment,day,parcels", lambda x, o, i: (x.order, day(x.day), [part for part in (i[:1], i[1:3], i[3:]) if part]), 330, "\t")
    for name, first, column, size, mark in [("turned_samples.csv", "gene", "TCGA-{:04}", 120, (0, 1)), ("turned_ticks.csv", "Artikel", "Bon {}", 55, ("", "x"))]:
        sets = [{line.item for line in order} for order in by_order(shop(size))]
        rows = [(good, *(mark[good in basket] for basket in sets)) for good in GOODS if any(good in basket for basket in sets)]
        yield Case(name, table(",".join([first, *map(column.format, range(size))]), rows), f"--layout onehot --id {first}", baskets=sets)
    yield b("first_uuid.tsv", "--id 1", "", lambda x, o, i: (f"{x.order * 2654435761 % 2**32:08x}", *i), 500, "\t")
    yield b("first_padded.csv", "--id 1", "", lambda x, o, i: (f"Kunde {x.order + 1}", *i, *[""] * (6 - len(i))), 45, ";")
    yield s("table_aligned.md", "--id Invoice --item Article", "Article,Qty,Invoice", lambda x: (f"{x.item:12} ", f" {x.quantity} ", f" {x.order}"), 30, "|", edit=lambda t: insert(t, (1, ":--- | ---: | :---:")))
    yield s("table_org.txt", "--id basket --item good", ", basket , good ,", lambda x: ("", f" {x.order:6} ", f" {x.item:12} ", ""), 70, "|", edit=lambda t: insert(t, (1, "|--------+--------------|")))
    yield s("down_report.csv", "--id Rechnung --item Ware", "Kunde,Rechnung,Ware,Preis", lambda x: (*((f"K{x.customer}", f"RE-{x.order}") if x.position == 1 else ("", "")), x.item, x.price), 180, ";")
    yield s("down_last.csv", "--id Sale --item Product", "Product,Units,Sale,Total", lambda x: (x.item, x.quantity, *((x.order + 1, x.total) if x.position == 1 else ("", ""))), 35)
    yield s("line_sap.csv", "", "VBELN,POSNR,MATNR,KWMENG,ERDAT", lambda x: (f"{4500000 + x.order:010}", f"{x.position * 10:06}", x.code, x.quantity, day(x.day, "%Y%m%d")), 600, ";")
    yield s("line_cart.csv", "", "add_to_cart_order,product_id,reordered,order_id", lambda x: (x.position, x.code, x.row * 7 % 5 % 2, x.order * 17 + 2), 1000)
    yield s("row_pandas.csv", "", ",id,ticket_id,libellé,prix", lambda x: (x.row - 1, 90000 + x.row, 150040 + x.order, x.item, x.price), 260)
    yield s("row_detail.csv", "", "SalesOrderDetailID,ProductID,SalesOrderID,OrderQty,UnitPrice,rowguid", lambda x: (x.row, x.code, 43659 + x.order, x.quantity, x.price, f"{x.row * 2654435761 % 2**32:08X}"), 50)
    yield s("maf_icgc.tsv", "", "icgc_mutation_id,icgc_donor_id,project_code,chromosome,chromosome_start,consequence_type,gene_affected", lambda x: (f"MU{x.row}", f"DO{x.order}", "LUAD-US", x.code % 22 + 1, x.code * 100 + x.row, ("missense", "stop_gained", "frameshift")[x.row % 5 % 3], x.item), 320, "\t", key=lambda x: x.code)
    yield s("maf_cosmic.csv", "", "Gene name,Gene CDS length,Sample name,Primary site,Mutation AA", lambda x: (x.item, 900 + x.code % 997 * 3, f"PD{x.order}a", x.draw(0, "lung", "skin", "colon"), f"p.R{x.row % 400}H"), 110)
    yield b("brackets_square.csv", "--item items --separator ,", "items,no", lambda x, o, i: (f"[{', '.join(i)}]", x.order), 65)
    yield b("brackets_round.csv", "--item panier --separator ;", "client,panier", lambda x, o, i: (f"c{x.order}", f"({'; '.join(i)})"), 210)
    yield b("r_header_v.csv", "--id 1", ",V1,V2,V3,V4,V5,V6", lambda x, o, i: (x.order + 1, *i), 85)
    yield b("r_header_x.csv", "--id 1", "", lambda x, o, i: (x.order + 1, *i), 310, edit=lambda t: '"","x"\n' + t)
    yield b("pairs_words.csv", "", "", lambda x, o, i: i, 160, sizes=(2,))
    yield b("pairs_codes.dat", "", "", lambda x, o, i: [y.code for y in o], 900, " ", sizes=(2,))
    yield b("noise_pages.csv", "", "", lambda x, o, i: i, 100, edit=lambda t: insert(t, (0, "# Kassenexport, Filiale 3"), (40, "# Seite 2, erstellt am 05.02.2024"), (999, "# Ende")))
    yield b("noise_fenced.txt", "", "", lambda x, o, i: i, 48, edit=lambda t: insert(t, (0, "```csv"), (1, "item1,item2,item3"), (30, "item1,item2,item3"), (999, "```")))


def shop_exports():
    s = lines
    nobody = {"customer": None}
    yield s("shopify.csv", "", "Name,Email,Financial Status,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Billing Zip,Payment Method", lambda x: (f"#{1001 + x.order}", f"u{x.customer}@example.org", *(("paid", x.total) if x.position == 1 else ("", "")), x.stamp("%Y-%m-%d %H:%M:%S -0500"), x.quantity, x.item, x.price, x.code, *((f"'0{2100 + x.customer % 30}", x.draw(0, "Card", "PayPal")) if x.position == 1 else ("", ""))), 400, roles={"customer": "Email", "time": "Created at"})
    yield s("till.csv", "", "Kasse,Kassierer,Bonnummer,Datum,Uhrzeit,EAN,Bezeichnung,Warengruppe,Anzahl,Einzelpreis,Bonsumme,Zahlart", lambda x: (x.draw(0, 1, 2, 3), x.draw(1, *CLUBS, "Ilm", "Jura"), 88000 + x.order, day(x.day, "%d.%m.%Y"), x.stamp("%H:%M"), x.code, x.item, x.kind, x.quantity, str(x.price).replace(".", ","), str(x.total).replace(".", ","), x.draw(2, "Bar", "EC")), 800, ";", roles={**nobody, "time": "Datum"})
    yield s("returns.csv", "", "Invoice,StockCode,Description,Quantity,InvoiceDate,Price,Customer ID,Country", lambda x: ("C" * (x.order % 15 == 3) + str(489000 + x.order), x.code, x.item, x.quantity * (-1 if x.order % 15 == 3 else 1), x.stamp("%m/%d/%Y %H:%M"), x.price, "" if x.order % 4 == 0 else f"{13000 + x.customer}.0", ("France", "Spain")[x.customer % 5 == 0]), 700, bought=lambda x: x.order % 15 != 3, roles={"customer": "Customer ID", "time": "InvoiceDate"})
    yield s("two_dates.csv", "", "Ship Date,Order Date,Postal Code,Segment,Customer Name,Customer No,PO Number,Category,Product,Discount", lambda x: (day(x.day + 1 + x.row % 3), day(x.day), 10000 + x.customer % 20 * 311, ("Home", "Office")[x.customer % 2], f"Name {x.customer}", f"N-{x.customer}", f"PO{x.order:05}", x.kind, x.item, x.row % 3 / 10), 500, key=lambda x: x.customer, roles={"customer": "Customer N(o|ame)", "time": "Order Date"})
    yield s("by_item.csv", "", "producto,familia,tienda,factura,fecha,socio,unidades,importe", lambda x: (x.item, x.kind, x.draw(0, "Norte", "Sur", "Centro"), f"F24/{x.order}", day(x.day, "%d/%m/%Y"), 500 + x.customer, x.quantity, x.price * x.quantity), 900, key=lambda x: x.item, roles={"customer": "socio", "time": "fecha"})
    yield s("totals_only.csv", "", "n,order_total,coupon_used,items_in_order,order_ref,item,payment_type", lambda x: (x.row, round(x.total), x.draw(0, 0, 0, 1), x.size, f"A{x.order}", x.item, x.draw(1, "cash", "card", "app")), 650, roles=nobody)
    yield s("members.csv", "", "Member_number,Date,itemDescription", lambda x: (1000 + x.order % 37, day(x.day, "%d-%m-%Y"), x.item), 750, key=lambda x: x.row * 7919 % 1009, roles={"customer": "Member_number"})
    yield s("woo.csv", "", "order_id,order_number,order_date,status,customer_id,billing_postcode,shipping_total,order_total,product_name,qty", lambda x: (5000 + x.order * 3, f"WC-{x.order}", x.stamp(), x.draw(0, "completed", "processing"), 0 if x.order % 2 else x.customer + 1, f"AB{x.customer % 9} {x.customer % 7}XY", x.draw(1, 0, 4.95), x.total, x.item, x.quantity), 360, roles={"customer": "customer_id"}, note="'0' as anonymous")
    yield s("events.csv", "", "event_time,order_id,product_id,category_id,brand,price,user_id", lambda x: (x.stamp("%Y-%m-%d %H:%M:%S UTC"), 2294359932054536986 + x.order * 7001, x.code, 2268105426648170900 + len(x.kind), x.item.split()[0], x.price, 1515915625441993984 + x.customer), 450, roles={"customer": "user_id", "time": "event_time"})
    yield s("pizza.csv", "", "pizza_id,order_id,pizza_name,quantity,order_date,order_time,unit_price,total_price,pizza_size,pizza_category", lambda x: (x.row, x.order + 1, x.item, x.quantity, day(x.day, "%m/%d/%Y"), x.stamp("%H:%M:%S"), x.price, x.price * x.quantity, "SML"[x.row * 7 % 11 % 3], x.kind), 560, roles={**nobody, "time": "order_date"})
    yield s("bare.csv", "", "", lambda x: (x.row, day(x.day), x.total, x.item, 7000 + x.order, x.quantity), 280, roles=nobody)
    yield s("paragon.csv", "", "Lp,Nr paragonu,Data,Sklep,Towar,Ilość,Cena,VAT,Klient", lambda x: (x.position, f"{x.order}/2024", day(x.day), x.draw(0, "S1", "S2"), x.item, x.quantity, x.price, (8, 23)[x.code % 2], "" if x.order % 3 else f"K{x.customer}"), 620, ";", roles={"customer": "Klient"})
    yield s("stores.csv", "", "store_id,till,receipt_no,business_date,plu,amount", lambda x: (x.order % 3 + 1, 1, x.order // 3 + 1, day(x.day), x.code, x.price), 480, roles=nobody)
    yield s("staff.csv", "", "TransactionNo,Employee,Table,Guests,Item,Course,Tip,Weekday", lambda x: (x.order, f"E{x.draw(0, *range(14))}", x.draw(1, *range(25)), x.draw(2, 1, 2, 3, 4), x.item, x.kind, x.draw(3, 0, 1, 2.5, 5), day(x.day, "%A")), 30, roles=nobody)
# fmt: on


def cases():
    return [*game_rows(), *game_tables(), *order_files(), *shop_exports()]
