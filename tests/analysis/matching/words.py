import random


def words(seed):
    """Makes words that resemble no other."""
    chance = random.Random(seed)
    return lambda count=1: " ".join("".join(chance.choices("bcdfgklmnprstaeiou", k=9)) for _ in range(count))
