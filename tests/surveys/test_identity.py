import pytest

from surveys.tables.identity import asks_who_they_are, is_personal_header

PERSONAL_HEADERS = (
    "RecipientFirstName|IPAddress|ipaddr|LocationLatitude|E-mail address|user_name|Phone number|ZIP code|Your name|"
    "Vorname|Ihr Name|E-Mail-Adresse|Telefonnummer|Prénom|Nom de famille|Adresse e-mail|Nombre completo|Apellidos|"
    "Correo electrónico|Teléfono|Sobrenome|Endereço de e-mail|姓名|您的邮箱|手机号|"
    "I.P. address|Tele-phone"
)
OTHER_HEADERS = "id|participant id|Condition name|System|nominal|Nombre de clics|Clear emails|Tipp|系统名字好记"
PERSONAL_QUESTIONS = (
    "What is your **name**?|your_email_address|prolific_id|Please enter your Prolific ID.|Phone number:|"
    "Wie heißen Sie?|Bitte geben Sie Ihren Namen an.|Ihre E-Mail-Adresse (freiwillig)|Quel est votre nom ?|"
    "Comment vous appelez-vous ?|¿Cuál es su nombre?|¿Cómo te llamas?|Qual é o seu e-mail?|"
    "请问您的姓名是？|你叫什么名字？|What is your Prolific email?|prolific_name|full_id"
)
OTHER_QUESTIONS = (
    "Were the emails clear?|Name one thing to improve.|What was your idea?|Was fehlte Ihnen?|Ihre Meinung|"
    "Quel nom donneriez-vous au système ?|¿Cómo se llama la función que usó?|O que faltou?|您的建议是什么？"
)


@pytest.mark.parametrize(
    ("check", "personal", "other"),
    [(is_personal_header, PERSONAL_HEADERS, OTHER_HEADERS), (asks_who_they_are, PERSONAL_QUESTIONS, OTHER_QUESTIONS)],
    ids=["headers", "questions"],
)
def test_asking_who_someone_is_shows_in_six_languages(check, personal, other):
    assert [text for text in personal.split("|") if not check(text)] == []
    assert [text for text in other.split("|") if check(text)] == []
