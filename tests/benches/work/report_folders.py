"""The folders of the half to report. Do not read this while tuning."""

from random import Random

from clutter import Theme, buried, clutter, day, filled, pick, prose, records
from documents import as_json, document, table
from task import Files

CLUB = Theme(
    "Committee|Committee/Past years|Regattas|Boathouse|Juniors|Gallery/Сборы",
    "outing report|circular|agenda|crew selection|fundraiser|coaching points|jottings",
    "Oona|Bertrand|Kofi|Lucille|Magnus|Yasmin",
    "quad|trailer|pontoon|launch|single scull|ergometer|cox box|rigger",
    "{person} took the {thing} out on a falling tide.|Only {n} volunteers turned up to wash down the {thing}.|"
    "Novices must not handle the {thing} unless {person} is present.|A vote on the {thing} was put off for {n} weeks.|"
    "{person} thanked everyone who helped with the {thing}.|Strong wind kept the {thing} ashore for most of the morning.|"
    "Visitors borrowed the {thing} and brought it back in good order.",
    "when,member,equipment,strokes",
    2021,
)
BAKERY = Theme(
    "Kitchen|Kitchen/Trials|Front of house|Wholesale/Cafes|Wholesale/Hotels|Compliance|Social media|Bookkeeping/Closed|Misc/Черновики",
    "shift summary|tasting|batch sheet|customer comments|promo|stocktake|checklist|seasonal range",
    "Rosalind|Tariq|Benedikt|Mei|Odile|Joaquin",
    "sourdough|rye|brioche|focaccia|baguette|almond tart|cardamom bun|flapjack",
    "{person} shaped {n} trays of {thing} before dawn.|The {thing} sold out well before lunch.|"
    "Regulars say the {thing} is better with a darker crust.|{person} wants to prove the {thing} overnight instead.|"
    "Leftover {thing} went to the shelter, {n} bags in all.|Label the {thing} clearly and rotate the oldest to the front.|"
    "New starters shadow {person} until their {thing} is consistent.",
    "sold_on,cashier,product,units",
    2026,
)
TUTOR = Theme(
    "Ученики|Ученики/Выпускники|Методички|Сканы|Личное/backup",
    "конспект|разбор ошибок|домашка|пробник|наброски|отзыв",
    "Арсений|Полина|Тимур|Варя|Глеб",
    "геометрия|тригонометрия|стереометрия|комбинаторика|алгебра|статистика",
    "{person} решает быстро, но теряет знаки.|{thing} пока даётся тяжело, нужно повторить основы.|На дом задано упражнений: {n}.|"
    "{person} просит побольше примеров из экзамена.|{thing} заняла почти весь урок.|{person} набирает на {n} баллов больше, чем осенью.",
    "число,ученик,тема,оплата",
    2020,
)
PAYMENTS = records(Random("report payments"), TUTOR, 260)


def club() -> Files:
    rng = Random("report club")
    files = clutter(rng, CLUB, 55)
    files |= filled(rng, CLUB, "Desktop", "finish line.jpg|DSC_2210.jpg|DSC_2214.jpg|medals.jpg|podium 2.jpg|entry sheet.docx|speech.docx|tides.pdf|course map.pdf|splits.csv|anthem.mp3")
    files |= filled(rng, CLUB, "Committee", "Untitled 3.docx|constitution.docx")
    files["repairs.md"] = b"# Repairs needed\n\n* Bent fin on the double\n* Leaking tap in the changing room\n* Frayed strap on rack C\n"
    files["Committee/fees.txt"] = b"Annual subscriptions\n\nSenior: 310\nStudent: 145\nJunior: 95\nSocial: 40\n\nDue by the end of April.\n"
    files["Juniors/parents info.md"] = b"# For parents\n\nJunior training starts at 09:15 on Saturdays.\nPick-up is at 11:45 from the car park.\nBring a towel and dry clothes.\n"
    for name in ["Regattas/invitation.md", "Regattas/directions.txt", "Juniors/summer camp.md", "Boathouse/noticeboard.txt", "Committee/socials.md"]:
        files[name] = document(name, "Notice", [*prose(rng, CLUB, 2), "We meet at Heron Quay, by the flagpole.", *prose(rng, CLUB, 1)])
    members = [{"number": 700 + n, "surname": pick(rng, "Abara|Lindqvist|Moreau|Tanaka|Whitlock"), "squad": pick(rng, "masters|novice|elite"), "joined": day(rng, 2019)} for n in range(140)]
    files["Committee/members.json"] = as_json(members)
    for name, title, fact in [
        ("Boathouse/security.docx", "Security", "The combination for the fuel locker is 73058. Spin the dials after closing it."),
        ("Regattas/coach hire.pdf", "Coach hire confirmation", "Your booking reference is TRV-60417. The driver will wait for a quarter of an hour."),
    ]:
        files[name] = document(name, title, buried(rng, CLUB, 6, fact))
    rules = buried(rng, CLUB, 150, "All outings are cancelled once the river gauge reads above 185 centimetres.")
    files["Boathouse/safety plan.pdf"] = document(".pdf", "Water safety plan", rules)
    return files


def bakery() -> Files:
    rng = Random("report bakery")
    files = clutter(rng, BAKERY, 230)
    for number in range(101, 125):
        files[f"Labels/label {number}.txt"] = document(".txt", f"Product {number}", [*prose(rng, BAKERY, 2), "Baked at 17 Miller Row. Keep cool and dry."])
    for month in ("april", "may", "june"):
        files[f"Till/{month}.csv"] = table(BAKERY.columns, [(f"2026-{('april', 'may', 'june').index(month) + 4:02}{row[0][-3:]}", *row[1:]) for row in records(rng, BAKERY, 210)])
    files |= filled(rng, BAKERY, "Staff", "rota wk14.docx|rota wk15.docx|Rota easter.pdf|rota_draft.txt|uniform.md|first aiders.txt|holiday form.docx")
    files["Front of house/opening hours.md"] = b"# Opening hours\n\nWeekdays: 7am to 5pm\nSaturday: 8am to 4pm\nSunday: 9am to 1pm\n"
    files["Kitchen/flour memo.docx"] = document(".docx", "Memo", buried(rng, BAKERY, 5, "We will replace our flour supplier with Stoneacre Mills, as the old one kept arriving late."))
    terms = ["The Bakery shall supply the Hotel with 240 rolls each morning.", "The price is 65 cents a roll.", "The Hotel shall settle each bill within 21 days."]
    duties = [f"As regards {subject}, {rule}, save where both sides have agreed otherwise in a signed letter that refers to this section."
              for rule in ["each side bears its own costs", "complaints are first raised with the duty manager", "accepted trade practice applies", "papers are open to audit"]
              for subject in ["crates", "allergens", "parking", "hygiene", "publicity", "wrapping", "samples", "recalls", "access", "waste", "drivers", "secrecy", "storage"]]
    sections = [*duties[:2], terms[0], *duties[2:22], terms[1], *duties[22:45], terms[2], *duties[45:]]
    files["Wholesale/Hotels/Marlowe agreement.docx"] = document(".docx", "Supply agreement with the Marlowe Hotel", [f"Section {n}. {text}" for n, text in enumerate(sections, 1)])
    files["scripts/boxes.py"] = b'PER_BOX = 6\n\n\ndef boxes_needed(buns):\n    """How many boxes it takes to hold every bun."""\n    return buns // PER_BOX\n\n\ndef capacity(boxes):\n    return boxes * PER_BOX\n'
    files["scripts/test_boxes.py"] = (
        b"import unittest\n\nimport boxes\n\n\nclass Boxes(unittest.TestCase):\n    def test_needed(self):\n"
        b"        self.assertEqual([boxes.boxes_needed(n) for n in (0, 6, 7, 13)], [0, 1, 2, 3])\n\n"
        b'    def test_capacity(self):\n        self.assertEqual(boxes.capacity(3), 18)\n\n\nif __name__ == "__main__":\n    unittest.main()\n'
    )
    return files


def tutor() -> Files:
    rng = Random("report tutor")
    files = clutter(rng, TUTOR, 48)
    files |= filled(rng, TUTOR, "Входящие", "доска 1.jpg|доска 2.jpg|тетрадь.jpg|вариант 5.docx|ответы.txt")
    files |= filled(rng, TUTOR, "Методички", "шаблон договора.docx|формулы.md")
    files["оплаты.csv"] = table(TUTOR.columns, PAYMENTS)
    files["Ученики/расписание.txt"] = "Арсений: понедельник, 16:00\nПолина: вторник, 17:30\nТимур: четверг, 15:00\nВаря: пятница, 18:45\n".encode()
    files["Методички/заказ сборников.docx"] = document(".docx", "Заказ", buried(rng, TUTOR, 7, "Промокод на сборники задач: PARUS-3096. Его нужно назвать кассиру."))
    return files
