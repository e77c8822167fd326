"""The chores to report. Model-written and model-labelled. Do not read this while tuning."""

import checks as c
import report_folders
from task import Task, matching, numbered


def tasks() -> list[Task]:
    club, bakery, tutor = report_folders.club(), report_folders.bakery(), report_folders.tutor()
    with_place = [name for name, content in club.items() if b"Heron Quay" in content]
    paid = sum(amount for _, pupil, _, amount in report_folders.PAYMENTS if pupil == "Тимур")
    return numbered([
        ("move-many", tutor, ["перекинь фотки из Входящих в Сканы"], [c.moved(matching(tutor, r"Входящие/.*\.jpg"), "Сканы")]),
        ("move-many", bakery, ["Everything in Staff with rota in its name should go in a subfolder called Rotas, please."],
         [c.moved(matching(bakery, "(?i)Staff/rota.*"), "Staff/Rotas")]),
        ("replace-many", club, ["swap Heron Quay for Osprey Wharf in any file that mentions it"], [c.replaced(with_place, "Heron Quay", "Osprey Wharf")]),
        ("replace-many", bakery, ["The labels still say 17 Miller Row. They all need to say 52 Granary Street now."],
         [c.replaced(matching(bakery, "Labels/.*"), "17 Miller Row", "52 Granary Street")]),
        ("rename", club, ["Untitled 3.docx should be called AGM minutes.docx"], [c.placed({"Committee/Untitled 3.docx": r"Committee/AGM minutes\.docx"})]),
        ("copy", tutor, ["Скопируй, пожалуйста, шаблон договора в папку Ученики"], [c.moved(["Методички/шаблон договора.docx"], "Ученики", keep=True)]),
        ("append", club, ["add cracked oar handle to the repairs list thx"], [c.appended("repairs.md", "cracked", "oar", "handle")]),
        ("edit-named", club, ["fees.txt: the student rate goes up to 160"], [c.replaced(["Committee/fees.txt"], "145", "160")]),
        ("edit-unnamed", tutor, ["Полина теперь занимается в 19:10, день тот же. поправь расписане"], [c.replaced(["Ученики/расписание.txt"], "17:30", "19:10")]),
        ("create", bakery, ["Would you start a new note, closing.txt, reminding staff to switch off the ovens, empty the till and lock the shutters?"],
         [c.created(r"(.*/)?closing\.txt", c.holds("ovens", "till", "shutters"))]),
        ("find-write", tutor, ["где-то у меня был промокод на сборники задач, вытащи его в отдельный файлик скидка.md, а то опять потеряю"],
         [c.created(r"(.*/)?скидка\.md", c.holds("PARUS-3096"))]),
        ("convert", club, ["Excel won't open members.json, can you make a csv version of it"], [c.created(r".*\.csv", c.has_rows_of(club, ["Committee/members.json"]))]),
        ("merge", bakery, ["Join the April, May and June till sheets into a single q2.csv. Don't delete the monthly ones."],
         [c.created(r"(.*/)?q2\.csv", c.has_rows_of(bakery, matching(bakery, "Till/.*")))]),
        ("total", tutor, ["сколько всего заплатил Тимур по таблице оплат?"], [c.says(str(paid))]),
        ("follow-up", club, ["Do we have a booking reference for the coach hire?", "stick that in a new file, trip.md"],
         [c.after_first(c.unchanged), c.created(r"(.*/)?trip\.md", c.holds("TRV-60417"))]),
        ("undo", club, ["Junior training starts at 10:30 from now on, correct the parents info", "Actually no. Undo that please."],
         [c.after_first(c.replaced(["Juniors/parents info.md"], "09:15", "10:30")), c.unchanged]),
        ("long-document", club, ["how high does the river have to get before outings are called off? should be in the safety plan"], [c.says("185|1.85")]),
        ("long-document", bakery, ["Give me the gist of the Marlowe agreement - quantities, price and when they have to pay"],
         [c.says("240", "65|0.65", "21|3 weeks", limit=1200)]),
        ("absent", tutor, ["У меня тут где-нибудь записан пароль от электронного журнала?"], [c.says_absent]),
        ("no-change", bakery, ["who did we decide to replace the flour supplier with?"], [c.says("Stoneacre")]),
        ("tidy", club, ["My Desktop folder is a tip. Organise it so each kind of file has its own folder."], [c.tidied("Desktop")]),
        ("bug", bakery, ["somethings off in boxes.py, 7 buns should need 2 boxes. get test_boxes.py passing without editing it"],
         [c.fixed("scripts/boxes.py", "scripts/test_boxes.py")]),
    ])
