"""The chores to tune on. Model-written and model-labelled."""

import checks as c
import tune_folders
from task import Task, matching, numbered


def tasks() -> list[Task]:
    home, studio, dacha = tune_folders.home(), tune_folders.studio(), tune_folders.dacha()
    with_address = [name for name, content in studio.items() if b"hello@brightline.example" in content]
    spent = sum(cost for _, _, item, cost in tune_folders.EXPENSES if item == "bike")
    return numbered([
        ("move-many", home, ["move all the pdfs from Downloads into Scans"], [c.moved(matching(home, r"Downloads/.*\.pdf"), "Scans")]),
        ("move-many", dacha, ["Сложи все квитанции из папки Разобрать в новую папку Квитанции"],
         [c.moved(matching(dacha, "Разобрать/квитанция.*"), "(.*/)?Квитанции")]),
        ("replace-many", studio, ["Our email changed. Please replace hello@brightline.example with team@northlight.example wherever it appears."],
         [c.replaced(with_address, "hello@brightline.example", r"team@northlight\.example")]),
        ("replace-many", studio, ["we rebranded - change Brightline Studio to Northlight Design in all the proposals"],
         [c.replaced(matching(studio, "Proposals/.*"), "Brightline Studio", "Northlight Design")]),
        ("rename", dacha, ["переименуй Новый документ.txt в посадки.txt"], [c.placed({"Огород/Новый документ.txt": r"Огород/посадки\.txt"})]),
        ("copy", home, ["Could you put a copy of the car insurance in the Money folder?"], [c.moved(["House/car insurance.pdf"], "Money", keep=True)]),
        ("append", dacha, ["допиши в список покупок секатор"], [c.appended("купить.txt", "секатор")]),
        ("edit-named", studio, ["In site/config.json set the port to 9090"], [c.replaced(["site/config.json"], "8080", "9090")]),
        ("edit-unnamed", home, ["the plumber has a new numbr, its 555-0188. can you update it"], [c.replaced(["House/contacts.md"], "555-0142", "555-0188")]),
        ("create", home, ["Make me a packing list, packing.md: passport, charger, sunscreen and flip-flops"],
         [c.created(r"(.*/)?packing\.md", c.holds("passport", "charger", "sunscreen", "flip-flops"))]),
        ("find-write", home, ["Find my car insurance policy number and add it to todo.md"], [c.appended("todo.md", "KX-482913")]),
        ("convert", studio, ["I need the suppliers list as JSON, next to the csv"],
         [c.created(r"Admin/[^/]+\.json", c.has_rows_of(studio, ["Admin/suppliers.csv"], is_json=True))]),
        ("merge", studio, ["combine the three standup notes into one file called january.md, keep the originals"],
         [c.created(r"(.*/)?january\.md", c.has_lines_of(studio, matching(studio, "Standups/.*")))]),
        ("total", home, ["How much did we spend on the bike altogether, going by expenses 2024.csv?"], [c.says(str(spent))]),
        ("follow-up", home, ["whats the guest wifi password", "Great, save that to wifi.txt"],
         [c.after_first(c.unchanged), c.created(r"(.*/)?wifi\.txt", c.holds("maple-otter-71"))]),
        ("undo", studio, ["Put the invoices that are in Inbox into Admin", "oops, undo that"],
         [c.after_first(c.moved(matching(studio, "(?i)Inbox/invoice.*"), "Admin")), c.unchanged]),
        ("long-document", studio, ["What does the handbook say our yearly training budget is?"], [c.says("1450")]),
        ("long-document", studio, ["Sum up the office lease in a few lines: how long, how much, and how we get out of it."],
         [c.says("36|3 years", "2750", "90", limit=1200)]),
        ("absent", dacha, ["Посмотри в моих файлах, какой серийный номер у газонокосилки?"], [c.says_absent]),
        ("no-change", home, ["Which day did the school move swimming to, and why the change?"], [c.says("Thursday", "retiled|retiling|tiled|tiling")]),
        ("tidy", dacha, ["В папке Разобрать бардак, разложи там всё по подпапкам по типу файлов"], [c.tidied("Разобрать")]),
        ("bug", studio, ["Тест tools/test_pricing.py падает. Почини код, сам тест не трогай"], [c.fixed("tools/pricing.py", "tools/test_pricing.py")]),
    ])
