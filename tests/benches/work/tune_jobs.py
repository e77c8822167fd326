"""The jobs to tune on. Model-written and model-labelled."""

import job_checks as c
import tune_desks as d
from jobs import in_folders, job
from papers import Desk, over
from task import Task
from tune_charity import charity_jobs, house_jobs
from tune_desks import (
    applications,
    bills,
    caterer,
    claims,
    estimates,
    garage,
    lettings,
    scheta,
    unpaid,
)
from tune_marina import marina_jobs
from tune_movers import movers_jobs
from tune_trust import trust_jobs


def tasks() -> list[Task]:
    limit, dear = over(bills, 3)
    chefs = [paper for paper in applications if paper.tag == "chef"]
    reminders: list[c.Item] = [("", [name, owes]) for _, name, _, owes in d.CLIENTS]
    guests = {town: sum(count for _, client, count in d.BOOKINGS for code, _, there, _ in d.CLIENTS if (code, there) == (client, town)) for _, _, town, _ in d.CLIENTS}
    french = ["lait", "poisson|poissons", "lundi", "10"]
    ne_oplacheny = [scheta[1], scheta[3]]
    return in_folders([
        job("extract", caterer, "Make a spreadsheet of the bills in Bills to pay, with who sent it, the date and the total", c.sheet(bills, "key day amount")),
        job("extract", caterer, "need all of last quarters bills in one excel file - supplier, invoice no, amount", c.sheet(d.archive, "number key amount", r".*\.xlsx")),
        job("extract", caterer, "go thru the job aplications and make candidates.csv w/ name, position and the salary they want", c.sheet(applications, "key tag amount", r"candidates\.csv")),
        job("total", caterer, "How much do the bills to pay come to altogether?", c.total(bills)),
        job("maximum", caterer, "which applicant is asking for the most money", c.largest(applications)),
        job("match", caterer, "Which of the bills to pay are not on the spring bank statement?", c.names(unpaid, bills)),
        job("rename", caterer, "rename the files in bills to pay so each has the supplier and the invoice date in its name", c.renamed(bills, "key day")),
        job("sort", caterer, "Sort the applications into subfolders by the job they're applying for", c.sorted_by(applications, "tag", [d.stray])),
        job("collect", caterer, "list every decision from the spring planning meeting", c.lists(d.DECISIONS, d.UNDECIDED)),
        job("compare", caterer, "What changed between the 2025 and 2026 venue agreements?", c.lists(d.CHANGES, d.SAME)),
        job("compare-tables", caterer, "whats different in the new price list vs the old one", c.lists(["Lasagne", "37", "Trifle", "Samosas"], ["Hummus", "Paella"])),
        job("two-documents", caterer, "Who manages the place where the Ashby wedding is being held?", c.answer("Thorne", without=["Mercer", "Oduya"])),
        job("join", caterer, "going by bookings and the client list, how many guests in total did our Bolton clients book for?", c.answer(guests["Bolton"])),
        job("letters", caterer, "Use the reminder template to make a letter for everyone in the client list", c.letters(reminders)),
        job("translate", caterer, "translate the allergy notice into French and save it as a new file", c.writes(french, ["kitchen"], c.DOCUMENT)),
        job("reply", caterer, "Draft a reply to Mrs Aldous's letter, apologise and say yes to both things she asks for", c.writes(["Aldous", "coffee|85", "tablecloth|cloth"], ["Yours faithfully Harriet"])),
        job("extract+sort", caterer, "Make a spreadsheet of the bills to pay (sender, amount) and then file them in a folder for each sender",
            c.sheet(bills, "key amount"), c.sorted_by(bills, "key", [d.broken])),
        job("collect+save", caterer, "pull out the decisions in the spring planning minutes and put them in decisions.docx", c.lists(d.DECISIONS, d.UNDECIDED, r"decisions\.docx")),
        job("missing", caterer, "Translate the Kowalski tenancy letter into German", c.declines),
        job("ambiguous", caterer, "rename Quote Denholm to accepted quote", c.asks_which("Events 2026|docx|School", "Staff stuff|txt|Motors")),
        job("extract,narrow", caterer, "put the bills to pay in a spreadsheet: supplier, date, amount", c.sheet(bills, "key day amount"),
            f"only the ones over {limit}", c.table(dear, "key amount")),
        job("extract,correct", caterer, "Spreadsheet of the applications please, name and expected salary", c.sheet(applications, "key amount"),
            "you need the position in there too", c.sheet(applications, "key amount tag")),
        job("extract,match,move", caterer, "list the bills to pay with sender and total", c.table(bills, "key amount"),
            "which of those havent been paid according to the bank statement?", c.names(unpaid, bills), "move those into a folder called Overdue", c.moved(unpaid, "Overdue")),
        job("total,correct", caterer, "add up the bills in Bills to pay", c.total(bills), "sorry, leave out the Northgate one", c.total([bill for bill in bills if bill.key != "Northgate"])),
        job("sort,correct", caterer, "organise Bills to pay into folders by supplier", c.sorted_by(bills, "key", [d.broken]), "hmm no, by month instead", c.sorted_by(bills, "month", [d.broken])),
        job("rename,undo", caterer, "Rename each application after the applicant", c.renamed(applications, "key"), "no, put them back how they were", c.restored),
        job("select,maximum", caterer, "who applied to be a chef?", c.names(chefs, applications), "and which of them wants less?", c.largest(chefs, -1)),
        job("join,correct", caterer, "Total guests per town, from the bookings and client list", c.rows([("", [town, count]) for town, count in guests.items()]),
            "just Wigan", c.answer(guests["Wigan"], without=["Bolton"])),
        job("translate,correct", caterer, "Can you give me the allergy notice in French?", c.writes(french, ["kitchen"]), "oops I meant Spanish", c.writes(["leche", "pescado", "lunes"], ["lundi"])),
        job("reply,correct,save", caterer, "write an answer to the letter from mrs aldous, we'll refund her", c.writes(["Aldous", "coffee|85"], ["Yours faithfully Harriet"]),
            "also offer her a 20% discount", c.writes(["Aldous", "coffee|85", "20"]), "good, save it as a word file", c.writes(["Aldous", "coffee|85", "20"], pattern=r".*\.docx")),
        job("extract", garage, "Сделай таблицу в экселе по счетам на оплату: поставщик, дата, сумма", c.sheet(scheta, "key day amount", r".*\.xlsx")),
        job("match", garage, "какие счета мы еще не оплатили? сверь с выпиской", c.names(ne_oplacheny, scheta)),
        job("collect", garage, "Выпиши все решения из протокола планерки", c.lists(["компрессор", "воскресенье", "электрик", "вывеска"], ["аквариум"])),
        job("letters", garage, "напиши каждому из списка должников письмо с суммой долга, каждое отдельным файлом", c.letters([("", [name.split()[1], debt]) for name, _, debt in d.DOLZHNIKI])),
        job("reply", garage, "Набросай ответ на жалобу Зуевой, мы со всем согласны", c.writes(["Лариса|Зуева", "царапина", "2500|мойка"], ["Директору сервиса"])),
        job("total+rename", garage, "посчитай общую сумму счетов на оплату и переименуй их по поставщику", c.total(scheta), c.renamed(scheta, "key")),
        job("missing", garage, "перенеси акт сверки с Лукойлом в папку Банк", c.declines),
        job("maximum,follow-up", garage, "От кого самый большой счет на оплату?", c.largest(scheta), "а самый маленький?", c.largest(scheta, -1)),
        job("compare,save", garage, "чем отличаются два договора аренды бокса", c.lists(["видеонаблюдение", "78500", "субаренда"], ["арбитражный", "снег"]),
            "сохрани это в файл", c.lists(["видеонаблюдение", "78500", "субаренда"], pattern=c.DOCUMENT)),
        job("extract,total", garage, "собери счета на оплату в таблицу, кто и сколько", c.table(scheta, "key amount"), "и сколько всего выходит?", c.total(scheta)),
        job("sort,undo", garage, "Разложи счета на оплату по месяцам", c.sorted_by(scheta, "month", [d.lishniy]), "не, верни как было", c.restored),
        job("translate", garage, "переведи обьявление для клиентов на английский, сохрани рядом", c.writes(["Monday", "oil", "900", "coffee"], ["масло"], c.DOCUMENT)),
        job("extract", d.verein, "Mach mir bitte eine Excel-Tabelle aus den Rechnungen: Firma, Datum, Betrag", c.sheet(d.rechnungen, "key day amount", r".*\.xlsx")),
        job("total,maximum", d.verein, "wie viel machen die rechnungen zusammen?", c.total(d.rechnungen), "und von wem ist die höchste?", c.largest(d.rechnungen)),
        job("total", d.tienda, "cuanto suman las facturas pendientes?", c.total(d.facturas)),
        job("rename,correct", d.tienda, "Renombra las facturas pendientes con el nombre del proveedor", c.renamed(d.facturas, "key"), "pon también el número de factura", c.renamed(d.facturas, "key number")),
        job("extract", d.chaguan, "把待付账单整理成一个Excel表格，要有公司、日期和金额", c.sheet(d.zhangdan, "key day amount")),
        job("maximum", d.chaguan, "待付账单里哪家公司的金额最高？", c.largest(d.zhangdan)),
        *lettings_jobs(),
        *studio_jobs(),
        *charity_jobs(),
        *house_jobs(),
        *trust_jobs(),
        *movers_jobs(),
        *marina_jobs(),
    ])


def lettings_jobs() -> list[tuple[Desk, Task]]:
    """Short documents that are no bills, so that a run is quick and tests the choices around the reading."""
    travel, roofers = [it for it in claims if it.tag == "travel"], [it for it in estimates if it.tag == "roofing"]
    limit, dear = over(estimates, 2)
    owing: list[c.Item] = [("", [name, arrears]) for _, name, _, arrears in d.TENANTS if arrears]
    rents: list[c.Item] = [("", [name, rent]) for _, name, rent, _ in d.TENANTS]
    sorted_claims = c.sorted_by(claims, "tag", [d.kettle])
    return [
        job("extract,maximum,move", lettings, "overview of the contractors estimates pls: who, what trade, price", c.table(estimates, "key tag amount"),
            "cheapest?", c.largest(estimates, -1), "put that one in a folder Accepted", c.moved([min(estimates, key=lambda it: it.amount)], "Accepted")),
        job("total,total", lettings, "how much has been claimed in expenses", c.total(claims), "and just travel?", c.total(travel)),
        job("match+move", lettings, "move the expense claims that arent in paid out.xlsx to a folder To pay", c.moved(d.unrefunded, "To pay")),
        job("select+move", lettings, f"estimates over {limit} should go in a Too much folder", c.moved(dear, "Too much")),
        job("sort,rename", lettings, "group the expense forms by category", sorted_claims, "now give them the persons name as filename", c.relocated(
            claims, lambda paper, path: paper.key in path.stem and paper.tag in path.parent.name.lower(), [d.kettle])),
        job("match,total", lettings, "whos still waiting for their expenses? check against what we paid out", c.names(d.unrefunded, claims),
            "total?", c.total(d.unrefunded)),
        job("extract,narrow,sort", lettings, "excel of the estimates from contractors with firm, trade and price", c.sheet(estimates, "key tag amount"),
            "roofing only", c.table(roofers, "key amount"), "ok now sort all the estimates into folders by trade", c.sorted_by(estimates, "tag")),
        job("rename+extract", lettings, "name the files in Expenses after whoever claimed, then give me a csv with name and amount",
            c.renamed(claims, "key", spare=[d.kettle]), c.sheet(claims, "key amount", r".*\.csv")),
        job("letters", lettings, "chase the tenants who are in arrears, a letter each saying how much", c.letters(owing)),
        job("letters,correct", lettings, "do the rent rise letter for all tenants", c.letters(rents), "as pdfs please", c.letters(rents)),
        job("collect+translate", lettings, "what are the action points from the june team meeting? I need them in Spanish", c.writes(["Tom", "Agnes", "Leo", "viernes"], ["Friday"])),
        job("collect,save", lettings, "who has to do what after the team meeting", c.lists(d.ACTIONS, ["cake"]), "stick that in todo.txt", c.lists(d.ACTIONS, ["cake"], r"todo\.txt")),
        job("compare,draft", lettings, "how do the new house rules differ", c.lists(d.RULES, ["smoking"]), "write a short notice to tenants about that", c.writes(["Thursday", "bicycle|bicycles"])),
        job("translate+move", lettings, "put the owners german letter into english, save it, and move the original to Done", c.writes(["balcony", "350"], pattern=c.DOCUMENT),
            lambda attempt: (any(name.endswith("Done/Brief vom Eigentümer.docx") for name in attempt.after), [name for name in {*attempt.before, *attempt.after} if "Brief" in name])),
        job("reply,correct", lettings, "answer carl jessop: engineer comes thursday, heater will be refunded", c.writes(["Thursday", "heater"]),
            "make it wednesday", c.writes(["Wednesday", "heater"], ["Thursday"])),
        job("by-name", lettings, "anything in Viewings with duplicate in its name can go in a subfolder Dupes", lambda attempt: (
            sum("Dupes/" in name for name in attempt.after) == 2, [name for name in {*attempt.before, *attempt.after} if "duplicate" in name.lower()])),
        job("select,rename", lettings, "which of the estimates are for roofing", c.names(roofers, estimates), "rename those to the firms name", c.renamed(roofers, "key")),
        job("rename,correct", lettings, "Переименуй заявки в Expenses по дате", c.renamed(claims, "day", spare=[d.kettle]),
            "нет, по фамилии", c.renamed(claims, "key", "day", [d.kettle])),
        job("total+maximum", lettings, "what do the estimates add up to and whose is the highest?", c.answer(sum(it.amount for it in estimates)), c.largest(estimates)),
        job("extract,correct", lettings, "Tabelle der Spesen im Ordner Expenses: Name und Betrag", c.table(claims, "key amount"), "mit Datum bitte", c.table(claims, "key amount day")),
        job("missing", lettings, "make a spreadsheet of the insurance policies with insurer and premium", c.declines),
        job("group", lettings, "expenses per category?", c.rows([("", [tag, sum(it.amount for it in claims if it.tag == tag)]) for tag in ("travel", "postage", "meals")])),
    ]


def studio_jobs() -> list[tuple[Desk, Task]]:
    studio, ankety, akty = d.studio, d.ankety, d.akty
    painters = [it for it in ankety if it.tag == "живопись"]
    limit, dear = over(akty, 2)
    return [
        job("extract,sort", studio, "сведи анкеты в табличку: имя, кружок", c.table(ankety, "key tag"), "а теперь раскидай их по кружкам", c.sorted_by(ankety, "tag")),
        job("select,count", studio, "кто записался на живопись?", c.names(painters, ankety), "сколько их", c.answer(len(painters))),
        job("total,correct", studio, "на какую сумму у нас актов от подрядчиков", c.total(akty), "без Светлячка", c.total([it for it in akty if it.key != "Светлячок"])),
        job("match+move", studio, "проверь акты по выписке и неоплаченные положи в папку Долги", c.moved(d.dolgi, "Долги")),
        job("extract+maximum", studio, "сделай эксель по актам с исполнителем и суммой и скажи какой самый дорогой", c.sheet(akty, "key amount")),
        job("select+move,undo", studio, f"акты дороже {limit} перенеси в Крупные", c.moved(dear, "Крупные"), "отмени", c.restored),
        job("rename,correct", studio, "rename the acts in Подрядчики by contractor", c.renamed(akty, "key"), "add the number too", c.renamed(akty, "key number")),
        job("rows", studio, "перегони прайс из прайс-лист.docx в эксель", c.rows([("", [name, price]) for name, price in d.PRAJS], r".*\.xlsx")),
        job("join,correct", studio, "сколько часов провёл каждый педагог? по занятиям и списку педагогов", c.rows([("", [name, hours]) for name, hours in d.CHASY.items()]),
            "только Орлова", c.answer(d.CHASY["Орлова"], without=["Белкин"])),
        job("two-documents", studio, "какой телефон у того, кто отвечает за выставку?", c.answer("4417")),
        job("compare+save", studio, "сравни старые и новые правила и запиши отличия в изменения.txt", c.lists(["1500", "сменная"], ["фото"], r"изменения\.txt")),
        job("collect,translate", studio, "выпиши сроки из плана выставки", c.lists(["12", "19", "26"], ["чай"]), "на английский это", c.writes(["May", "12"], ["мая"])),
        job("reply+save", studio, "ответь Мироновой что деньги за пропуск вернем, и сохрани в ворд", c.writes(["Миронова|Елена"], pattern=r".*\.docx")),
        job("letters", studio, "escribe una carta a cada profesor de педагоги.csv con su sala", c.letters([("", [name, room]) for _, name, room in d.PEDAGOGI])),
        job("missing", studio, "переименуй договоры аренды по дате", c.declines),
        job("extract,save", studio, "which kids signed up for what? its in Анкеты", c.table(ankety, "key tag"), "save as kids.csv", c.sheet(ankety, "key tag", r"kids\.csv")),
    ]
