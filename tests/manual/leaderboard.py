"""The files of docs/leaderboard.md."""

import csv

import numpy as np


def save(name, head, rows):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([head.split(","), *rows])


def prepare():
    rng = np.random.default_rng(0)
    names = np.array(["atlas", "birch", "comet", "delta", "ember", "flint"])
    strength = np.array([1.0, 0.8, 0.1, 0.0, -0.2, -1.2])
    votes, matches, trials = [], [], []
    for row in range(900):
        met = rng.permutation(6)[:3]
        merit = strength[met] + rng.gumbel(size=3)
        lead = merit[0] - merit[1]
        winner = "tie" if abs(lead) < 0.3 else "left" if lead > 0 else "right"
        votes.append([row % 60, ["code", "prose"][row % 2], *names[met[:2]], winner])
        neutral = row % 4 == 0
        goals = rng.poisson(np.exp(strength[met[:2]] / 2 + [0 if neutral else 0.3, 0]))
        matches.append([np.datetime64("2024-01-01") + row // 3, *names[met[:2]], *goals, neutral])
        trials.append([*names[met], "ABC"[merit.argmax()], "ABC"[merit.argmin()]])
    save("votes.csv", "prompt,topic,left,right,winner", votes)
    save("matches.csv", "date,home,away,home_goals,away_goals,neutral", matches)
    save("farms.csv", "a,b,c,best,worst", trials)
    runs = [[n, *run] for n in range(20) for run in (("quick", min(5 * n, 60)), ("steady", 30))]
    save("runs.csv", "task,solver,time", runs)


def prepare_layouts():
    """With the files above, those for the layouts of rankings in docs/inputs.md."""
    prepare()
    save("accuracy.csv", "set,model_a,model_b", [["u", 0.94, 0.83], ["v", 0.71, 0.77]])
    save("form.csv", "age,fruit", [[30, "fig;kiwi;lime;"], [40, "kiwi;fig;lime;"]])
    save("tasks.csv", "task,size", [[n, 100 * n] for n in range(20)])
    save("models.csv", "model,test_1,test_2", [["atlas", 0.9, 0.8], ["birch", 0.7, 0.6]])
    save("wins.csv", "team,ant,bee", [["ant", "", 5.5], ["bee", 2.5, ""]])
    save("records.csv", "a,b,wins_a,ties,wins_b", [["ant", "bee", 5, 1, 2]])
    marks = [[1, "fig", "best"], [1, "kiwi", ""], [1, "lime", "worst"]]
    save("maxdiff.csv", "set,item,choice", marks)
    ticks = [[1, "fig", 1, 0], [1, "kiwi", 0, 0], [1, "lime", 0, 1]]
    save("ticks.csv", "set,item,best,worst", ticks)
