"""More made-up files, each a near kin of one in ``saved_files``: other codes, names and layouts."""

# A case to a line keeps these lists readable as tables.
# ruff: noqa: E501

import itertools
import json
import random
from collections import Counter

from saved_files import (
    CLUBS,
    GOODS,
    MODELS,
    Case,
    baskets,
    by_order,
    day,
    from_rankings,
    games,
    lines,
    pick,
    play,
    shop,
    table,
)


# fmt: off
def codes_and_exports():
    g, s, b = games, lines, baskets
    nobody = {"customer": None}
    yield g("games_sv.csv", "--sides Hemmalag,Bortalag --scores Mål*", "Bortalag,Hemmalag,Mål borta,Mål hemma", lambda n, a, b, x, y, r: (b, a, y, x), 77)
    yield g("games_nfl.csv", "--winner Winner/tie --loser Loser/tie", "Week,Winner/tie,At,Loser/tie,PtsW,PtsL", lambda n, a, b, x, y, r: (n // 4 + 1, pick(r, a, a, b), "@" * (r < 0), pick(r, b, b, a), max(x, y), min(x, y)), 88, ties=False)
    yield g("games_bref.csv", "--sides Visitor/Neutral,Home/Neutral --scores PTS,PTS.1", "Date,Visitor/Neutral,PTS,Home/Neutral,PTS.1,Attend.", lambda n, a, b, x, y, r: (day(n), b, 90 + y, a, 90 + x, 15000 + n * 13), 99, ties=False)
    yield g("games_loser.csv", "--sides x,y --outcome loser", "x,y,loser", lambda n, a, b, x, y, r: (a, b, pick(r, b, "draw", a)), 70)
    yield g("games_worse.csv", "--sides left,right --worst worse", "left,right,worse", lambda n, a, b, x, y, r: (a, b, pick(r, "right", "", "left")), 71, ties=False)
    yield g("games_away_lost.csv", "--sides home,away --outcome away_lost", "home,away,away_lost", lambda n, a, b, x, y, r: (a, b, "yes" if r > 0 else "no"), 72, ties=False)
    yield g("games_chall.csv", "--sides champion,challenger --outcome challenger_won", "champion,challenger,challenger_won", lambda n, a, b, x, y, r: (a, b, pick(r, 0, 0.5, 1)), 73)
    yield g("games_base.csv", "--sides baseline,candidate --outcome verdict", "baseline,candidate,verdict", lambda n, a, b, x, y, r: (a, b, pick(r, "baseline better", "same", "candidate better")), 74, MODELS)
    yield g("games_hard.csv", "--sides model_a,model_b --outcome judgment", "model_a,model_b,judgment", lambda n, a, b, x, y, r: (a, b, pick(r, ("A>B", "A>>B")[n % 2], "A=B", ("B>A", "B>>A")[n % 2])), 75, MODELS)
    yield g("games_likert.csv", "--sides system_a,system_b --outcome rating", "system_a,system_b,rating", lambda n, a, b, x, y, r: (a, b, pick(r, ("A much better", "A slightly better")[n % 2], "About the same", ("B much better", "B slightly better")[n % 2])), 76, MODELS)
    yield g("games_vnd.csv", "--sides équipe,adversaire --outcome résultat", "date,équipe,adversaire,résultat", lambda n, a, b, x, y, r: (day(n), a, b, pick(r, "V", "N", "D")), 78)
    yield g("games_sun.csv", "--sides Mannschaft,Gegner --outcome Ergebnis", "Gegner,Mannschaft,Ergebnis", lambda n, a, b, x, y, r: [(b, a, pick(r, "S", "U", "N")), (a, b, pick(r, "N", "U", "S"))], 79)
    yield g("games_margin.csv", "--sides home,away --outcome home_margin", "away,home,home_margin", lambda n, a, b, x, y, r: (b, a, x - y), 81)
    yield g("games_log_sorted.csv", "--sides club,versus --scores scored,conceded", "club,versus,conceded,scored,fixture", lambda n, a, b, x, y, r: [(a, b, y, x, n), (b, a, x, y, n)], 82)
    yield g("games_log_pts.csv", "--sides player,opponent --outcome points", "round,player,opponent,colour,points", lambda n, a, b, x, y, r: [(n, a, b, "w", pick(r, 1, 0.5, 0)), (n, b, a, "b", pick(r, 0, 0.5, 1))], 83)
    yield g("games_golf.csv", "--sides p1,p2 --scores time1,time2 --lower-is-better", "p1,p2,time1,time2", lambda n, a, b, x, y, r: (a, b, 60.5 - x, 60.5 - y), 84)
    yield g("games_elim.csv", "--sides home,away --scores home_score,away_score", "home,away,home_rank,away_rank,home_score,away_score", lambda n, a, b, x, y, r: (a, b, CLUBS.index(a) + 1, CLUBS.index(b) + 1, x, y), 85, more=[("Alvik", "Brenn", 1, 2, "", "")])
    yield g(
        "games_ids.csv",
        "--sides WTeamID,LTeamID --scores WScore,LScore",
        "Season,DayNum,WTeamID,WScore,LTeamID,LScore,WLoc,NumOT",
        lambda n, a, b, x, y, r: (2020, n // 3, pick(r, a, a, b), 60 + max(x, y), pick(r, b, b, a), 60 + min(x, y), pick(r, "H", "", "A"), 0),
        186,
        [str(1101 + 7 * i) for i in range(8)],
        ties=False,
    )
    yield g("games_bye_tbd.csv", "--sides A,B --outcome Won", "A,B,Won", lambda n, a, b, x, y, r: (a, b, pick(r, a, "tie", b)), 87, more=[(c, "(no opponent)", c) for c in CLUBS])
    yield g("games_pl.csv", "--sides gospodarz,gość --outcome wynik", "gospodarz,gość,wynik", lambda n, a, b, x, y, r: (a, b, f"{x}:{y}"), 89)
    yield g("games_blueside.csv", "--sides blue_team,red_team --outcome result", "blue_team,red_team,result", lambda n, a, b, x, y, r: (a, b, f"{x}-{y}"), 91)
    yield g("games_blue12.csv", "--sides blue_team,red_team --outcome winner", "blue_team,red_team,winner", lambda n, a, b, x, y, r: (a, b, pick(r, 1, 0, 2)), 92)
    yield g("games_label01.csv", "--sides response_0,response_1 --outcome label", "response_0,response_1,label", lambda n, a, b, x, y, r: (a, b, int(r < 0)), 93, MODELS, ties=False)
    yield g("games_black_first.csv", "--sides black,white --outcome result", "black,white,result", lambda n, a, b, x, y, r: (a, b, pick(r, f"B+{n % 9}.5", "Jigo", "W+R")), 94, ties=False)
    rng = random.Random(3)
    bal = [dict(zip(CLUBS[:5], rng.sample(range(1, 6), 5), strict=False)) for _ in range(60)]
    yield Case("games_ranks_id.csv", table(",".join(["respondent", "age", *CLUBS[:5]]), [(n + 1, 20 + n % 40, *r.values()) for n, r in enumerate(bal)]), "--ranks " + ",".join(CLUBS[:5]), from_rankings(bal))
    yield Case("games_ranks_id2.csv", table(",".join(["id", *CLUBS[:5]]), [(n + 1, *r.values()) for n, r in enumerate(bal)]), "", from_rankings(bal))
    yield Case("games_long_rank.csv", table("race,driver,position", [(n, k, v) for n, r in enumerate(bal) for k, v in r.items()]), "", from_rankings(bal))
    yield Case("games_long_games.csv", table("match_id,team,goals", [one for n, a, b, x, y, r in play(61) for one in ((n, a, x), (n, b, y))]), "--id match_id --label team --score goals", [(q[1], q[2], q[5]) for q in play(61)])
    yield s("orders_na.csv", "", "receipt,when,customer,sku", lambda x: (x.order, x.stamp(), "NA" if x.order % 2 else f"C{x.customer}", x.code), 300, note="anonymous", roles={"customer": "customer"})
    yield s(
        "orders_amazon.tsv",
        "",
        "amazon-order-id,purchase-date,last-updated-date,order-status,product-name,sku,asin,item-status,quantity,item-price,ship-city,ship-postal-code",
        lambda x: (f"302-{x.order:07}-{x.order * 37 % 9999:07}", x.stamp("%Y-%m-%dT%H:%M:%S+00:00"), day(x.day + 2), "Shipped", x.item, x.code, f"B0{x.code}X", "Shipped", x.quantity, x.price, f"Town {x.customer % 11}", 10000 + x.customer),
        310,
        "\t",
        roles={**nobody, "time": "purchase-date"},
    )
    yield s(
        "orders_square.csv",
        "",
        "Date,Time,Category,Item,Qty,Price Point Name,SKU,Gross Sales,Transaction ID,Payment ID,Device Name,Location,Customer ID,Customer Name",
        lambda x: (day(x.day), x.stamp("%H:%M:%S"), x.kind, x.item, f"{x.quantity}.0", "Regular", "", f"${x.price}", f"tx{x.order * 7919:x}Z", f"p{x.order * 104729:x}", "iPad", "Main", *(("", "") if x.order % 3 else (f"CU{x.customer}", f"Name {x.customer}"))),
        320,
        roles={"customer": "Customer ID"},
    )
    yield s("orders_fi.csv", "", "kuitti,pvm,myyjä,tuote,kpl,hinta", lambda x: (x.order % 12 + 1, day(x.day, "%d.%m.%Y"), x.draw(0, "Aino", "Eero"), x.item, x.quantity, x.price), 330, ";", roles=nobody)
    yield s("orders_ja.csv", "", "注文番号,日付,顧客,商品名,数量", lambda x: (9000 + x.order, day(x.day, "%Y/%m/%d"), f"K{x.customer}", x.item, x.quantity), 340)
    yield s("orders_rx.csv", "", "patient_id,encounter_id,start,drug,dose", lambda x: (f"P{x.customer}", f"E{x.order}", day(x.day), x.item, x.quantity * 50), 350, key=lambda x: x.customer)
    yield s(
        "orders_dh.csv",
        "",
        "household_key,BASKET_ID,DAY,PRODUCT_ID,QUANTITY,SALES_VALUE,STORE_ID,RETAIL_DISC,TRANS_TIME,WEEK_NO",
        lambda x: (x.customer + 1, 26984851472 + x.order * 13, x.day + 1, x.code, x.quantity, x.price, 300 + x.customer % 4, 0, 900 + x.order % 12 * 100, x.day // 7 + 1),
        910,
        roles={"customer": "household_key"},
    )
    yield s("orders_zeroline.csv", "", "doc,seq,code", lambda x: (x.order + 1, x.position - 1, x.code), 370)
    yield s("orders_monthly.csv", "--id invoice --item product", "invoice,date,product", lambda x: (x.order % 84 + 1, day(x.day), x.item), 380)
    yield s("orders_tills.csv", "--id ticket --item product", "date,till,ticket,product", lambda x: (day(x.day), x.order % 2 + 1, x.order % 12 // 2 + 1, x.item), 390)
    yield s("orders_subtotal.csv", "", "Order,Product,Amount", lambda x: (x.order, x.item, x.price), 42, edit=lambda t: t + ",Total,999.5\n")
    yield s("orders_ditto.csv", "--id order --item product", "order,product", lambda x: (x.order + 1 if x.position == 1 else "", x.item), 43)
    yield s("orders_cat.csv", "", "order_no,category,subcategory,brand,article_text,size,colour", lambda x: (x.order, x.kind[0], x.kind, x.item.split()[0], x.item, "SML"[x.row % 3], ("red", "blue")[x.row % 5 % 2]), 440)
    yield s("orders_id.csv", "", "id,name,price", lambda x: (x.order + 1, x.item, x.price), 45)
    yield s("orders_orderdate.csv", "", "user_id,order_number,product_name", lambda x: (x.order // 5, x.order % 5 + 1, x.item), 460)
    yield s("orders_ordid.csv", "", "order_id,user_id,order_number,order_dow,product_id,aisle_id", lambda x: (x.order * 31 + 7, x.order // 5, x.order % 5 + 1, x.day % 7, x.code, len(x.kind)), 470, roles={"customer": "user_id"})
    goods = GOODS[:12]
    hot = [{good for good in goods if rng.random() < 0.3} | {goods[n % 12]} for n in range(80)]
    for nm, h, lead in [("cust", "order,customer", lambda n: (n + 1, f"c{n % 9}")), ("date", "date", lambda n: (day(n // 5),)), ("store", "basket_id,store,date", lambda n: (f"b{n}", CLUBS[n % 3], day(n // 5))), ("total", "id,total", lambda n: (n + 1, n * 7 % 50 + 0.5))]:
        yield Case(f"orders_hot_{nm}.csv", table(",".join([h, *goods]), [(*lead(n), *(int(good in k) for good in goods)) for n, k in enumerate(hot)]), "", baskets=hot)
    yield b("orders_pipe.csv", "--item products --separator |", "order,customer,products", lambda x, o, i: (x.order, f"c{x.customer}", "|".join(f"{y.item} ({y.quantity})" for y in o)), 51)
    yield b("orders_newline.csv", "", "order,products", lambda x, o, i: (x.order, "\n".join(f"{y.item} × {y.quantity}" for y in o)), 52)
    yield b("orders_slash.csv", "", "order,products", lambda x, o, i: (x.order, " / ".join(i)), 53)
    yield b("orders_pairs_q.csv", "", "order,item1,qty1,item2,qty2,item3,qty3", lambda x, o, i: (x.order, *[c for y in o for c in (y.item, y.quantity)], *[""] * (6 - 2 * len(o))), 54, sizes=(1, 2, 3))
    yield b("orders_skuobj.csv", "", "order,lines", lambda x, o, i: (x.order, json.dumps({"items": [{"sku": y.code, "n": y.quantity} for y in o]})), 55)
    yield b("orders_nestobj.csv", "", "order,lines", lambda x, o, i: (x.order, json.dumps([{"product": {"name": y.item, "category": {"name": y.kind}}, "n": y.quantity} for y in o])), 56)
    yield b("orders_names.csv", "--id 1", "", lambda x, o, i: (f"{CLUBS[x.order % 8]} {MODELS[x.order // 8][:4]}", *i), 40)


def tables_and_cells():
    g, s, b = games, lines, baskets
    nobody = {"customer": None}
    yield g("games_ws.csv", "", "winner,loser,winner_score,loser_score", lambda n, a, b, x, y, r: (pick(r, a, a, b), pick(r, b, b, a), max(x, y), min(x, y)), 50, ties=False)
    yield g("games_2won.csv", "--sides p1,p2 --outcome p2_win", "p1,p2,p2_win", lambda n, a, b, x, y, r: (a, b, pick(r, 0, 0.5, 1)), 51)
    yield g("games_right.csv", "--sides item_l,item_r --best chose_right", "item_l,item_r,chose_right", lambda n, a, b, x, y, r: (a, b, int(r < 0)), 52, ties=False)
    yield g("games_bwins.csv", "--sides A,B --best B_wins", "B_wins,B,A", lambda n, a, b, x, y, r: (pick(r, 0, 0.5, 1), b, a), 53)
    yield g("games_black.csv", "--sides white,black --outcome black_score", "white,black,black_score", lambda n, a, b, x, y, r: (a, b, pick(r, 0, 0.5, 1)), 54)
    yield g("games_vis.csv", "--sides host,visitor --scores *_runs", "visitor_runs,host_runs,host,visitor", lambda n, a, b, x, y, r: (y, x, a, b), 55)
    yield g("games_hs.csv", "--sides home,away --scores ?s", "as,hs,away,home", lambda n, a, b, x, y, r: (y, x, b, a), 56)
    yield g("games_t12.csv", "--sides team_1,team_2 --scores s*", "s2,team_2,s1,team_1", lambda n, a, b, x, y, r: (y, b, x, a), 57)
    yield g("games_hv.csv", "--sides Home,Visitor --outcome Won", "Visitor,Home,Won", lambda n, a, b, x, y, r: (b, a, pick(r, "H", "T", "V")), 58)
    yield g("games_homewin.csv", "--sides home,away --outcome outcome", "home,away,outcome", lambda n, a, b, x, y, r: (a, b, pick(r, "Home Win", "Draw", "Away Win")), 59)
    yield g("games_homeloss.csv", "--sides home,away --outcome outcome", "home,away,outcome", lambda n, a, b, x, y, r: (a, b, pick(r, "home_win", "draw", "home_loss")), 60)
    yield g("games_sentence.csv", "--sides team1,team2 --outcome result", "team1,team2,result", lambda n, a, b, x, y, r: (a, b, pick(r, f"{a} won by {x - y} runs", "Match tied", f"{b} won by {y - x} runs")), 61)
    yield g("games_case.csv", "--sides one,two --outcome winner", "one,two,winner", lambda n, a, b, x, y, r: (a, b, pick(r, a.upper(), "DRAW", b.upper())), 62)
    yield g("games_otl.csv", "--sides team,opp --outcome res", "gid,team,opp,res", lambda n, a, b, x, y, r: [(n, a, b, pick(r, "W", "", ("L", "OTL")[n % 5 == 0])), (n, b, a, pick(r, ("L", "OTL")[n % 5 == 0], "", "W"))], 63, ties=False)
    yield g("games_wscore.csv", "--sides Team,Opponent --outcome Result", "Date,Team,Opponent,Result", lambda n, a, b, x, y, r: [(day(n), a, b, f"{pick(r, 'W', 'D', 'L')} {x}-{y}"), (day(n), b, a, f"{pick(r, 'L', 'D', 'W')} {y}-{x}")], 64)
    yield g("games_nba.csv", "--sides team,opp --scores team_score,opp_score", "game,team,opp,team_score,opp_score,home", lambda n, a, b, x, y, r: [(n, a, b, x, y, 1), (n, b, a, y, x, 0)], 65)
    yield g("games_swap.csv", "--sides model_1,model_2 --outcome preferred", "prompt,model_1,model_2,preferred", lambda n, a, b, x, y, r: (f"q{n % 9}", a, b, pick(r, "Model 1", "Both are bad", "Model 2")), 66, MODELS)
    yield g("games_neither.csv", "--sides a,b --outcome vote", "a,b,vote", lambda n, a, b, x, y, r: (a, b, pick(r, "a", ("both_good", "neither", "equally bad")[n % 3], "b")), 67, MODELS)
    yield g("games_sign.csv", "--sides first,second --outcome result", "first,second,result", lambda n, a, b, x, y, r: (a, b, r), 68)
    yield g("games_pwin.csv", "--sides model,opponent --outcome win_prob", "model,opponent,win_prob", lambda n, a, b, x, y, r: (a, b, round(0.5 + (x - y) * 0.08, 2)), 69, MODELS)
    yield g("games_forfeit.csv", "--sides white,black --outcome result", "white,black,result", lambda n, a, b, x, y, r: (a, b, pick(r, "1–0", "0.5–0.5", "0–1")), 70, more=[(c, "", "1–0") for c in CLUBS[:4]])
    yield g("games_freilos.csv", "--sides a,b --outcome winner", "a,b,winner", lambda n, a, b, x, y, r: (a, b, pick(r, a, "tie", b)), 71, more=[(f"Bye {i}", c, c) for i, c in enumerate(CLUBS[:5])])
    yield g("games_vs.csv", "", "date,fixture,score", lambda n, a, b, x, y, r: (day(n), f"{a} vs {b}", f"{x}-{y}"), 72, may_stop=True)
    yield g("games_pair.csv", "--sides 'Pair 1,Pair 2' --outcome Winner", "Pair 1,Pair 2,Winner", lambda n, a, b, x, y, r: (a, b, pick(r, "Pair 1", "", "Pair 2")), 73, ties=False)
    played = [(q[1], q[2], q[5]) for q in play(210, CLUBS[:5], ties=False)]
    five = CLUBS[:5]
    w = Counter((a, b) if r > 0 else (b, a) for a, b, r in played)
    prs = list(itertools.combinations(five, 2))
    yield Case("games_mat_loser.csv", table(",".join(["loser \\ winner", *five]), [(a, *(w[b, a] if a != b else "" for b in five)) for a in five]), "--scores " + ",".join(five), played)
    yield Case("games_mat_last.csv", table(",".join([*five, "team"]), [(*(w[a, b] for b in five), a) for a in five]), "--scores " + ",".join(five), played)
    yield Case("games_mat_x.csv", table(",".join(["#", "Name", *five]), [(i + 1, a, *(w[a, b] if a != b else "X" for b in five)) for i, a in enumerate(five)]), "--scores " + ",".join(five), played)
    yield Case("games_mat_rec.csv", table(",".join(["Tm", *five]), [(a, *(f"{w[a, b]}-{w[b, a]}" if a != b else "--" for b in five)) for a in five]), "--scores " + ",".join(five), played, may_stop=True)
    yield Case("games_cnt_de.csv", table("Spieler A,Spieler B,Siege A,Siege B", [(a, b, w[a, b], w[b, a]) for a, b in prs]), "--sides 1,2 --scores 3,4", played)
    yield Case("games_cnt_both.csv", table("team,opponent,wins,losses", [(a, b, w[a, b], w[b, a]) for a in five for b in five if a != b]), "--sides team,opponent --scores wins,losses", played)
    yield Case("games_cnt_n.csv", table("winner,loser,count", [(a, b, k) for (a, b), k in w.items()]), "--winner winner --loser loser --weight count", played)
    rng = random.Random(5)
    shown = [rng.sample(CLUBS, 3) for _ in range(40)]
    ch = from_rankings([dict(zip(q, (1, 2, 3), strict=False)) for q in shown])
    yield Case("games_md_num.csv", table("id,set,item,value", [(n // 4, n % 4, *one) for n, q in enumerate(shown) for one in sorted(zip(q, (1, 0, -1), strict=False))]), "--id id,set --label item --score value", ch)
    yield Case("games_md_wide.csv", table("id,item1,item2,item3,most,least", [(n, *sorted(q), q[0], q[2]) for n, q in enumerate(shown)]), "", ch)
    yield s("orders_dup.csv", "", "Date,Time,Transaction,Item", lambda x: (day(x.day), x.stamp("%H:%M:%S"), x.order, x.item), 70)
    yield s("orders_lineid.csv", "", "line_id,invoice_line_id,invoice_id,track_id,unit_price", lambda x: (x.row, f"{x.order}-{x.position}", x.order + 1, x.code, 0.99), 71)
    yield s("orders_opt.csv", "--id order --item item", "order,item,variant", lambda x: (x.order, x.item, "Size: M, Colour: " + ("red", "blue")[x.row % 2]), 72)
    yield s("orders_week.csv", "", "week,customer,product", lambda x: (x.order // 10 + 1, f"c{x.order % 10}", x.item), 273)
    yield s("orders_yearly.csv", "--id no --item art", "year,no,art", lambda x: (2020 + x.order // 25, x.order % 25 + 1, x.item), 74)
    yield s("orders_shift.csv", "--id receipt --item item", "receipt,timestamp,item", lambda x: (f"R{x.order % 12 + 101}", 1707120000 + x.day * 86400 + x.order % 12 * 900, x.item), 75)
    yield s("orders_down_date.csv", "", "Date,Receipt,Item,Qty", lambda x: (day(x.day) if x.position == 1 and x.order % 12 == 0 else "", x.order + 1 if x.position == 1 else "", x.item, x.quantity), 76)
    yield s("orders_down_daily.csv", "--id Receipt --item Item", "Date,Receipt,Item", lambda x: (*((day(x.day), x.order % 12 + 1) if x.position == 1 else ("", "")), x.item), 77)
    yield s("orders_qtyname.csv", "--id order --item item", "order,item", lambda x: (x.order, f"{x.quantity}x {x.item}"), 79)
    yield s("orders_void.csv", "", "Check,Item,Qty Sold,Net", lambda x: (x.order, x.item, -1 if x.order % 9 == 2 else x.quantity, x.price), 80, bought=lambda x: x.order % 9 != 2)
    yield s("orders_zip.csv", "", "ref,zip,cashier_id,sku,paid_by", lambda x: (f"R{x.order}", 10000 + x.customer, x.customer % 9, x.code, x.draw(0, "a", "b")), 381, roles=nobody)
    yield s("orders_seller.csv", "", "order_id,order_item_id,product_id,seller_id,shipping_limit_date,price", lambda x: (f"{x.order * 2654435761 % 2**32:08x}", x.position, x.code, f"s{x.code % 7}", day(x.day + 3), x.price), 382, roles=nobody)
    yield s("orders_market.csv", "", "order_id,shop_id,product_id", lambda x: (x.order + 1, x.code % 3, x.code), 383)
    yield s("orders_pos.csv", "", "Bestellung,Pos,Artikel", lambda x: (x.order + 1, x.position, x.item), 84)
    yield s("orders_ts.csv", "", "Datum,Kunde,Produkt", lambda x: (x.stamp("%d.%m.%Y %H:%M"), f"K{x.customer}", x.item), 185, roles={"customer": "Kunde"})
    yield s("orders_sci.csv", "--id order --item ean", "order,ean,name", lambda x: (x.order, f"4.0{x.code % 4}E+12", x.item), 86)
    yield b("orders_suffix.csv", "--item items --separator ;", "id,items", lambda x, o, i: (x.order, ";".join(f"{y.item}:{y.quantity}" for y in o)), 40)
    yield b("orders_dict.csv", "", "id,cart", lambda x, o, i: (x.order, {y.item: y.quantity for y in o}), 43)
    sets = [{one.item for one in o} for o in by_order(shop(45))]
    goods = [q for q in GOODS if any(q in k for k in sets)]
    for nm, c, col, mk in [("bool", "", lambda n: f"S{n}", (False, True)), ("num", "item", lambda n: str(1001 + n), (0, 1)), ("date", "product", lambda n: day(n), (0, 2))]:
        yield Case(f"orders_turn_{nm}.csv", table(",".join([c, *map(col, range(45))]), [(q, *(mk[q in k] for k in sets)) for q in goods]), "", baskets=sets)


# fmt: on
def kin():
    return [*codes_and_exports(), *tables_and_cells()]
