"""Consent, ten loans decided alone and then with advice, and a receipt. Each trial is a round, as is usual in oTree.

Conditions alternate and cases are drawn at random, which is oTree's cheapest way. The table is the one that
Clarimeter is given, and its texts are shown as they are.
"""

import csv
import random
import time
from pathlib import Path

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models, widgets

with Path("cases.csv").open(encoding="utf-8") as file:
    CASES = {(row["case"], row["explanation"]): row for row in csv.DictReader(file)}
IDS, LEVELS = (sorted({key[place] for key in CASES}) for place in (0, 1))
OPTIONS = ["Approve", "Decline"]


class C(BaseConstants):
    NAME_IN_URL = "trials"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 10


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    consent = models.StringField(choices=["yes"], widget=widgets.RadioSelect)
    case = models.StringField()
    first = models.StringField(label="What is your decision?", choices=OPTIONS, widget=widgets.RadioSelect)
    final = models.StringField(label="What is your final decision?", choices=OPTIONS, widget=widgets.RadioSelect)
    confidence = models.IntegerField(
        label="How confident are you?", choices=[1, 2, 3, 4, 5], widget=widgets.RadioSelect
    )
    seconds = models.FloatField()


def case_of(player: Player) -> dict[str, str]:
    return CASES[player.participant.vars["cases"][player.round_number - 1], LEVELS[player.id_in_subsession % 3]]


class Consent(Page):
    template_name = "survey/Consent.html"
    form_model = "player"
    form_fields = ["consent"]

    @staticmethod
    def is_displayed(player: Player) -> bool:
        return player.round_number == 1

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool) -> None:
        player.participant.vars.update(cases=random.sample(IDS, C.NUM_ROUNDS), began=time.time())


class First(Page):
    form_model = "player"
    form_fields = ["first"]
    vars_for_template = staticmethod(case_of)


class Final(Page):
    form_model = "player"
    form_fields = ["final", "confidence"]
    vars_for_template = staticmethod(case_of)

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool) -> None:
        player.case, player.seconds = case_of(player)["case"], time.time() - player.participant.vars["began"]
        player.participant.vars["began"] = time.time()


class Receipt(Page):
    template_name = "survey/Receipt.html"

    @staticmethod
    def is_displayed(player: Player) -> bool:
        return player.round_number == C.NUM_ROUNDS


page_sequence = [Consent, First, Final, Receipt]
