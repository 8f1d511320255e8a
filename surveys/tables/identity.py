"""Whether a header or a question asks who someone is, in the languages that participants' pages come in."""

import re

from surveys.tables.words import letters, words

# Each is matched against words without capitals or accents, with one space between them.
_DETAIL = "|".join(
    [
        r"(?:(?:full|first|last|sur|user|work|worker|participant) ?)?(?:name|e? ?mail|(?:tele)?phone)"
        r"(?: ?(?:address|number))?",
        r"(?:(?:vor|nach|familien|benutzer|vollstandiger) ?)?namen?|e? ?mail ?adresse|(?:telefon|handy)(?:nummer)?",
        r"(?:pre)?nom(?: complet| de famille)?|courriel|adresse (?:e ?)?mail|numero de tele(?:phone|fono|fone)",
        r"nombre(?: completo)?|apellidos?|correo(?: electronico)?|telefono",
        r"(?:sobre)?nome(?: completo)?|endereco de e ?mail|telefone|celular",
    ]
)
_YOUR = r"your|ihr(?:en?)?|dein(?:en?)?|votre|ton|sus?|tus?|seu|teu"
_ID = r"(?:(?:full|first|last|user|work|worker|participant) ?)?id(?: address| number)?"
_DETAIL_OR_ID = rf"(?:prolific ?)?(?:{_DETAIL}|{_ID})"
_PLACE = r"ip(?:addr(?:ess)?)?|latitude|longitude|address|postcode|zip(?:code)?|location"
_PHRASES = r"wie heiss(?:en sie|t du)|comment vous appelez vous|como (?:se|te) (?:llamas?|chamas?)\W*$"
_CHINESE_DETAIL = r"姓名|名字|(?:电子)?邮箱|电子邮件|(?:联系)?电话|手机号码?|电话号码"

# Headers are split and run together in every way, so they are matched without spaces.
_HEADER = re.compile(
    rf"(?:recipient|respondent|participant|location|contact|{_YOUR}|[你您]的?)?"
    rf"(?:{_DETAIL.replace(' ?', '').replace(' ', '')}|{_CHINESE_DETAIL}|{_PLACE})"
)
_QUESTION = re.compile(
    rf"\b(?:{_YOUR}) {_DETAIL_OR_ID}\b|^(?:{_DETAIL_OR_ID}|{_CHINESE_DETAIL})$|\b(?:{_PHRASES})"
    rf"|[你您]的?(?:{_CHINESE_DETAIL})|[你您]叫什么"
)


def is_personal_header(header: str) -> bool:
    """Whether it is no more than the word for a name, a mail or IP address, a phone number or a location."""
    return bool(_HEADER.fullmatch(letters(header)))


def asks_who_they_are(question: str) -> bool:
    """Whether its wording, or its id, asks for a name, a mail address, a phone number or an id."""
    return bool(_QUESTION.search(" ".join(words(question))))
