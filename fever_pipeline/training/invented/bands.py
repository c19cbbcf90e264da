"""Tables in which a value holds for a range, and statements about one amount in a range."""

import random

from fever_pipeline.core.records import Claim, Label, Sentence, Span
from fever_pipeline.training.datasets import Case
from fever_pipeline.training.invented import values

# What is measured, its unit, what depends on it, that one's values, and a statement of both.
_TABLES = (
    ("Weight", " kg", "Postage", "$3-60", "Sending a parcel of {} costs {}."),
    ("Age", " years", "Ticket", "\u20ac2-40", "A visitor aged {} pays {}."),
    ("Length of service", " years", "Leave", "15-40 days", "After {} here you get {} of leave."),
    ("Quantity", " units", "Discount", "2-35 %", "An order of {} gets {} off."),
    ("Distance", " km", "Delivery time", "2-20 days", "Delivery over {} takes {}."),
    ("Days late", " days", "Penalty", "\u00a310-300", "Paying {} late brings a penalty of {}."),
    ("Group size", " people", "Deposit", "$20-500", "A party of {} must put down {}."),
    ("Body weight", " kg", "Dose", "50-900 mg", "A patient weighing {} takes {}."),
)


def band_case(number: int, draw: random.Random, set_name: str) -> Case:
    measure, unit, label, kind, wording = draw.choice(_TABLES)
    step, count = draw.choice((4, 5, 10, 20)), draw.choice((2, 3, 4))
    dues: list[str] = []
    while len(dues) < count:
        if (due := values.value(kind, draw)) not in dues:
            dues.append(due)
    ranges = draw.choice(("{}-{}", "{}\u2013{}", "{} to {}", "between {} and {}"))
    layout = draw.choice((f"{measure}: {{}}; {label}: {{}}", f"{label} for {{}} is {{}}."))
    rows = [
        layout.format(ranges.format(i * step + 1, (i + 1) * step) + unit, due)
        for i, due in enumerate(dues)
    ]
    band = draw.randrange(count)
    said = draw.choice((dues[band], draw.choice(dues[:band] + dues[band + 1 :])))
    text = wording.format(f"{band * step + draw.randint(2, step)}{unit}", said)
    is_right, at = said == dues[band], text.rindex(said)
    return Case(
        Claim(number, text),
        (Label.SUPPORTS if is_right else Label.REFUTES,),
        tuple(Sentence("", i, row, title="") for i, row in enumerate(rows)),
        tuple(i == band for i in range(count)),
        set_name,
        wrong=() if is_right else (Span(at, at + len(said)),),
        source_says="" if is_right else dues[band],
    )
