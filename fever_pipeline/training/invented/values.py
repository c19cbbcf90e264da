"""Made-up names and figures, and other ways to write them."""

import random
import re

_SYLLABLES = "bar cal den el fen gor hal is jor kel lam mor nor ol pen quin ros sel tor ul ven wyn"
_ENDINGS = "ton by wick ia ford dale an is o ex ara ine"
_GIVEN_NAMES = "Ana Ben Chloe Dev Elif Farid Greta Hugo Ines Jun Kofi Lena Mateo Noor Olga Piet"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_RANGE = re.compile(r"(\D?)(\d+)-(\d+)(.*)")
_FIGURE = re.compile(r"(\D?)(\d[\d,]*)( .*|%)?")
_LARGER_UNITS = {
    " days": (7, " week"),
    " months": (12, " year"),
    " minutes": (60, " hour"),
    " seconds": (60, " minute"),
    " hours": (24, " day"),
    " g": (1000, " kilogram"),
    " metres": (1000, " kilometre"),
}
_SIGNS_IN_WORDS = {"$": " dollars", "\u20ac": " euros", "\u00a3": " pounds"}


def name(draw: random.Random) -> str:
    syllables = draw.sample(_SYLLABLES.split(), draw.choice((1, 2)))
    return ("".join(syllables) + draw.choice(_ENDINGS.split())).capitalize()


def value(kind: str, draw: random.Random) -> str:
    """`kind` is written as in invented-topics.toml."""
    if bounds := _RANGE.fullmatch(kind):
        sign, low, high, unit = bounds.groups()
        number = draw.randint(int(low), int(high))
        step = _LARGER_UNITS.get(unit, (5,))[0]
        if number > step and draw.random() < 0.5:
            number -= number % step
        return f"{sign}{number:{',' if sign or unit else ''}}{unit}".replace(" %", "%")
    return {
        "@city": name(draw),
        "@person": f"{draw.choice(_GIVEN_NAMES.split())} {name(draw)}",
        "@year": str(draw.randint(1890, 2020)),
        "@time": f"{draw.randint(6, 23)}:{draw.choice(('00', '00', '30'))}",
        "@day": draw.choice(_DAYS.split()),
    }.get(kind) or draw.choice(kind.split("|"))


def number_of(written: str) -> int | None:
    """None for what is no amount, such as a name, a year or a port."""
    figure = _FIGURE.fullmatch(written)
    return int(figure[2].replace(",", "")) if figure and (figure[1] or figure[3]) else None


def with_number(written: str, number: int) -> str:
    return re.sub(r"\d[\d,]*", f"{number:,}", written, count=1)


def near(written: str, draw: random.Random) -> str:
    """An amount that is easily mistaken for this one."""
    if (number := number_of(written)) is None:
        return written
    slips = (number // 10 * 10, number + 1, number - 1, number + 10, int(str(number)[::-1]))
    return with_number(written, draw.choice(slips) or number * 10)


def in_words(number: int) -> str:
    if number < len(_NUMBER_WORDS):
        return _NUMBER_WORDS[number]
    tens, ones = divmod(number, 10)
    if tens - 2 >= len(_TENS):
        return str(number)
    return f"{_TENS[tens - 2]}-{_NUMBER_WORDS[ones]}" if ones else _TENS[tens - 2]


def reworded(written: str, draw: random.Random) -> str:
    """The same value in other units or words, where there are any."""
    if time := re.fullmatch(r"(\d+):(\d\d)", written):
        hour, minutes = int(time[1]), "" if time[2] == "00" else f":{time[2]}"
        half = "am" if hour < 12 else "pm"
        return f"{(hour - 1) % 12 + 1}{minutes} {draw.choice((half, half.upper()))}"
    if (number := number_of(written)) is None:
        return written
    sign, _, unit = (part or "" for part in re.findall(_FIGURE, written)[0])
    size, larger = _LARGER_UNITS.get(unit, (0, ""))
    if size and number % size == 0:
        number, unit = number // size, larger + "s" * (number > size)
    return in_words(number) + unit.replace("%", " percent") + _SIGNS_IN_WORDS.get(sign, "")
