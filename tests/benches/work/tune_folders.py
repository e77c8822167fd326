"""The folders of the half to tune on: a household's, a design studio's and a summer house's."""

from random import Random

from clutter import Theme, buried, clutter, day, filled, pick, prose, records
from documents import document, table
from task import Files

HOME = Theme(
    "Family|Family/School|House|House/Garden|Hobbies|Old stuff/Дача",
    "weekend plans|diary|ideas|letter|chores rota|misc|birthday|reading list",
    "Nora|Felix|Aunt Jo|Grandad|Priya|Tom",
    "bike|sofa|fence|piano|tent|bookshelf|dishwasher|aquarium",
    "{person} said the {thing} can wait another {n} days.|We talked about the {thing} over dinner and got nowhere.|"
    "{person} will look at the {thing} after the holidays.|It took {n} minutes to clean the {thing}, longer than anyone expected.|"
    "Remember to ask {person} where the spare parts for the {thing} went.|The neighbours have had the same {thing} for {n} years.|"
    "If it rains, {person} would rather stay in and sort out the {thing}.",
    "date,who,item,cost",
    2024,
)
STUDIO = Theme(
    "Clients/Alder|Clients/Birchwood|Clients/Corvo/Drafts|Admin|Admin/HR|Marketing|Research|Assets/Photos|Shared/Разное",
    "brief|status|feedback|workshop|estimate|retro|handover|moodboard",
    "Imogen|Carlos|Wei|Hannah|Dmitri|Saskia",
    "logo|brochure|landing page|style guide|packaging|poster|icon set|pitch deck",
    "{person} presented {n} directions for the {thing}.|The client found the {thing} too busy and asked for more white space.|"
    "{person} owns the {thing} until the next review.|We logged {n} hours on the {thing} this sprint.|"
    "All comments on the {thing} go through {person} before they reach the team.|Final files for the {thing} need a second pair of eyes.|"
    "The {thing} is in round {n}, and the scope has not grown.",
    "date,designer,project,minutes",
    2025,
)
DACHA = Theme(
    "Дом|Огород|Огород/Рассада|Фото|Старое/misc",
    "заметки|планы на лето|дневник|письмо|идеи|что починить",
    "Марина|дядя Коля|бабушка|Света|Игорь",
    "теплица|баня|веранда|калитка|беседка|скважина",
    "{person} считает, что {thing} простоит ещё лет {n}.|{thing} после зимы выглядит неважно.|{person} приедет {n} числа, если не будет дождя.|"
    "{thing} опять отняла все выходные.|{person} обещает привезти доски и краску.|Соседи говорят, что {thing} у нас лучшая на улице.",
    "дата,кто,объект,сумма",
    2023,
)
EXPENSES = records(Random("tune expenses"), HOME, 340)


def home() -> Files:
    rng = Random("tune home")
    files = clutter(rng, HOME, 45)
    files |= filled(rng, HOME, "Downloads", "menu.pdf|boarding pass.pdf|manual (1).pdf|form_b7.pdf|cat.jpg|IMG_0042.jpg|fonts.zip|cv draft.docx|export.csv")
    files |= filled(rng, HOME, "Scans", "scan0007.pdf|scan0008.pdf|scan0011.pdf")
    files["shopping.txt"] = b"eggs\nrice\nwashing-up liquid\ntomatoes\ncoffee beans\n"
    files["todo.md"] = b"# To do\n\n- [ ] Return library books\n- [x] Pay window cleaner\n- [ ] Book eye test\n"
    files["Money/expenses 2024.csv"] = table(HOME.columns, EXPENSES)
    files["House/contacts.md"] = b"# Contacts\n\nPlumber (Reggie): 555-0142\nElectrician (Maud): 555-0177\nVet: 555-0119\nDentist: 555-0163\n"
    files["Recipes/banana bread.md"] = b"# Banana bread\n\n- 3 ripe bananas\n- 250 g flour\n- 120 g sugar\n- 2 eggs\n\nMash, mix, and bake for 55 minutes at 175 C.\n"
    for name, title, fact in [
        ("House/car insurance.pdf", "Motor insurance schedule", "Your policy number is KX-482913. The excess is 350 pounds per claim."),
        ("House/Utilities/broadband.docx", "Broadband", "The wifi password for guests is maple-otter-71. The router is in the hall cupboard."),
        ("Family/School/autumn letter.docx", "Letter to parents", "Swimming lessons will move from Monday to Thursday because the pool is being retiled."),
    ]:
        files[name] = document(name, title, buried(rng, HOME, 5, fact))
    return files


def studio() -> Files:
    rng = Random("tune studio")
    files = clutter(rng, STUDIO, 190)
    for number in range(1, 27):
        name = f"Proposals/proposal-{number:02}.md"
        files[name] = document(name, f"Proposal {number}", ["Prepared by Brightline Studio.", *prose(rng, STUDIO, 4), "Thank you for considering Brightline Studio."])
    for name in ["Templates/welcome.txt", "Templates/reminder.txt", "Templates/signature.md", "Admin/onboarding.md"]:
        files[name] = document(name, "Standard text", [*prose(rng, STUDIO, 2), "Questions? Write to hello@brightline.example any time."])
    for week in (1, 2, 3):
        files[f"Standups/week{week}.md"] = document(".md", f"Week {week}", prose(rng, STUDIO, 3))
    files |= filled(rng, STUDIO, "Inbox", "invoice_1041.pdf|invoice_1042.pdf|Invoice 1050.pdf|invoice-march.docx|quote_77.pdf|nda.docx|team.jpg")
    suppliers = [(f"{pick(rng, 'Oak|Iron|Blue|Swift')} {pick(rng, 'Print|Paper|Signs')} {n}", pick(rng, "Leeds|Ghent|Porto"), day(rng, 2022)) for n in range(120)]
    files["Admin/suppliers.csv"] = table("name,city,since", suppliers)
    files["site/config.json"] = b'{\n  "title": "Portfolio",\n  "port": 8080,\n  "theme": "light",\n  "items_per_page": 12\n}\n'
    handbook = buried(rng, STUDIO, 160, "Each employee has a training budget of 1,450 euros a year.")
    files["Admin/HR/handbook.docx"] = document(".docx", "Staff handbook", handbook)
    terms = ["The Landlord lets Unit 4, Tanner Yard, to the Tenant for a term of 36 months.", "The rent is 2,750 euros a month.", "Either party may end the lease with 90 days' written notice."]
    duties = [f"The {party} shall {duty} the {part}, and shall keep a written account of having done so, which the other party may ask to see at any reasonable hour."
              for party, duty in [("Tenant", "clean"), ("Tenant", "report faults in"), ("Landlord", "inspect"), ("Landlord", "repair")]
              for part in ["windows", "roof lights", "floors", "stairs", "drains", "heating", "locks", "wiring", "yard", "loading door", "alarms", "kitchen"]]
    clauses = [terms[0], *duties[:10], terms[1], *duties[10:40], terms[2], *duties[40:]]
    files["Admin/office lease.pdf"] = document(".pdf", "Lease", [f"{number}. {clause}" for number, clause in enumerate(clauses, 1)])
    files["tools/pricing.py"] = b'def discounted(price, percent):\n    """The price after taking off a percentage."""\n    return price - price * percent / 10\n\n\ndef with_tax(price):\n    return round(price * 1.2, 2)\n'
    files["tools/test_pricing.py"] = (
        b"import unittest\n\nfrom pricing import discounted, with_tax\n\n\nclass Pricing(unittest.TestCase):\n    def test_discount(self):\n"
        b"        self.assertEqual(discounted(200, 25), 150)\n        self.assertEqual(discounted(80, 0), 80)\n\n"
        b'    def test_tax(self):\n        self.assertEqual(with_tax(10), 12)\n\n\nif __name__ == "__main__":\n    unittest.main()\n'
    )
    return files


def dacha() -> Files:
    rng = Random("tune dacha")
    files = clutter(rng, DACHA, 40)
    files |= filled(rng, DACHA, "Разобрать", "квитанция май.docx|квитанция июнь.docx|квитанция_свет.txt|схема участка.jpg|устав.docx")
    files["купить.txt"] = "шланг\nперчатки\nсемена укропа\nгвозди\n".encode()
    files["Дом/памятка.md"] = "# Памятка\n\nКод от ворот: 4471\nКод от сарая: 9035\nМусор вывозят по средам.\nКлюч под вторым горшком.\n".encode()
    files["Дом/протокол собрания.docx"] = document(".docx", "Протокол", buried(rng, DACHA, 8, "Членский взнос на следующий год составит 8600 рублей."))
    files["Огород/Новый документ.txt"] = document(".txt", "Посадки", prose(rng, DACHA, 3))
    return files
