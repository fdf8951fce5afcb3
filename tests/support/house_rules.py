"""Draws a random mix of the house rules that a game allows together."""

MULTIPLES = ("four_five_six", "trips", "triple_aces", "one_two_three")


def random_house_rules(chance, rules):
    mix = {"max_throws": chance.choice((1, 1, 2, 3, 10))}
    if rules == "pot":
        mix["head_crack_wins"] = True
    else:
        mix |= {"ranked": True, "ties": "banker"}
    if rules == "ny":
        mix["payouts"] = {name: chance.randint(1, 5) for name in chance.sample(MULTIPLES, 3)}
        mix["preset"] = "chinchiro"
    mix = {name: value for name, value in mix.items() if chance.random() < 0.5}
    if rules == "street" and "ranked" not in mix:
        mix["banker_ace"] = chance.choice(("reroll", "loses"))
        mix["triple_aces_push"] = chance.random() < 0.5
    return mix
