"""Simulated XEQ answers in two languages, from the paper's one-factor loadings."""

import numpy as np
import pandas as pd

from surveys.instruments.catalogue import builtin
from surveys.instruments.schema import Instrument

XEQ = builtin("xeq")
LANGUAGE = "page_language"
LOADINGS = [0.61, 0.63, 0.78, 0.76, 0.78, 0.81, 0.59, 0.70, 0.73, 0.68, 0.68, 0.78, 0.80, 0.82, 0.79, 0.75, 0.80, 0.84]
GERMAN = {
    "xeq_3": "Ich bin zuversichtlich, was das KI-System angeht.",
    "xeq_8": "Die Erfahrung hat mir geholfen, dem KI-System blind zu vertrauen.",
    "xeq_13": "Die gezeigten Informationen bewiesen mir, dass das KI-System hervorragend arbeitet.",
    "xeq_16": "Die Erfahrung war beglückend.",
}
BILINGUAL = Instrument.parse(XEQ.to_data() | {"translations": {"de": {"items": GERMAN}}})


def speakers(random, language, people, shifts=None, level=0.0, loadings=None):
    """`shifts` move an item's answers by so many points, and `loadings` replace an item's own."""
    weights = np.array([(loadings or {}).get(key, own) for key, own in zip(XEQ.item_ids, LOADINGS, strict=True)])
    trait, noise = random.normal(level, 1, (people, 1)), random.standard_normal((people, len(weights)))
    moved = [(shifts or {}).get(key, 0) for key in XEQ.item_ids]
    answers = np.rint(3.4 + trait * weights + noise * np.sqrt(1 - weights**2) + moved).clip(1, 5)
    return pd.DataFrame(answers, columns=XEQ.item_ids).assign(**{LANGUAGE: language})


def two_languages(seed=0, shifts=None, people=(450, 450), **german):
    random = np.random.default_rng(seed)
    groups = [speakers(random, "en", people[0]), speakers(random, "de", people[1], shifts, **german)]
    return pd.concat(groups, ignore_index=True)
