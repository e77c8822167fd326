"""The jobs to tune on in the folders of tune_trust_desks.py. Model-written and model-labelled."""

import job_checks as c
import tune_trust_desks as d
from jobs import job
from papers import Desk, over
from task import Task
from tune_trust_desks import (
    invoices,
    open_invoices,
    orders,
    postavki,
    reports,
    school,
    trust,
    zayavleniya,
)


def trust_jobs() -> list[tuple[Desk, Task]]:
    floor, big = over(orders, 2)
    porog, krupnye = over(postavki, 3)
    honey = [order for order in orders if order.tag == "honey"]
    poor = [report for report in reports if report.tag == "poor"]
    thanks: list[c.Item] = [("", [name.split()[1], gift]) for _, name, _, gift in d.DONORS]
    hours = {name: sum(spent for _, who, spent in d.SHIFTS if who == code) for code, name, _ in d.HELPERS}
    teams = {team: sum(hours[name] for _, name, there in d.HELPERS if there == team) for _, _, team in d.HELPERS}
    strunnye = sum(spent for _, who, spent in d.UROKI if who in ("П1", "П3"))
    dolgi = [postavki[2], postavki[4]]
    german = ["Hunde|Hund", "Vögel", "See", "14"]
    enquiry = ["Joanna|Whitcombe", "wheelchair", "coach|bus"]
    return [
        job("extract", trust, "Could I get a workbook covering our supplier invoices? I want the company, invoice number and what we owe.", c.sheet(invoices, "key number amount")),
        job("extract", trust, "running costs H1 -> one spreadsheet pls, a line per bill with date, vendor and total", c.sheet(d.utilities, "amount key day")),
        job("extract", trust, "turn the shop orders into a csv showing buyer, product, value", c.sheet(orders, "key tag amount", r".*\.csv")),
        job("extract", trust, "Tabulate the inspection reports in overview.xlsx: inspector, date of visit, rating, repair estimate", c.sheet(reports, "key day tag amount", r"overview\.xlsx")),
        job("total", trust, "whats the combined value of the orders that came in to the shop", c.total(orders)),
        job("maximum", trust, "Of the supplier invoices, whose is the priciest?", c.largest(invoices)),
        job("match", trust, "check the suplier invoices against the current account export, who are we still owing", c.names(open_invoices, invoices)),
        job("rename", trust, "The names in Orders in are useless. Call each one by its buyer and order number.", c.renamed(orders, "key number")),
        job("sort", trust, "split the inspections up into folders according to their rating", c.sorted_by(reports, "tag")),
        job("collect", trust, "I missed the annual conference. Go through the whole transcript and tell me everything that was decided.", c.lists(d.CONFERENCE, ["marathon", "casino"])),
        job("compare", trust, "the farmer sent a redraft of the grazing licence, how does it differ from the one we signed", c.lists(d.REDRAFT, d.KEPT)),
        job("compare-tables", trust, "Show me the differences between the March and April stock counts", c.lists(["Ponchos", "Whistles", "Mugs", "Badges"], ["Pencils", "Flasks"])),
        job("two-documents", trust, "how often do we have to send a progress report to whoever funds the otter project?", c.answer("8", without=["12"])),
        job("join", trust, "How many hours has the Fencing team put in? Teams are in who is who, hours in the shift log", c.answer(teams["Fencing"])),
        job("letters", trust, "each of our donors should get their own thank you letter, theres wording in Fundraising", c.letters(thanks)),
        job("reply", trust, "Answer the school's enquiry for me - it's a yes to everything", c.writes(enquiry, ["I teach at"])),
        job("match+move", trust, "Find the supplier invoices that the current account export shows no payment for and shift them to a Chase folder", c.moved(open_invoices, "Chase")),
        job("extract+rename", trust, "log the inspections in a spreadsheet (inspector + repair cost), then name each file after its inspector", c.sheet(reports, "key amount"), c.renamed(reports, "key")),
        job("maximum+sort", trust, "Tell me who placed the biggest shop order, and group the orders in folders by product", c.largest(orders), c.sorted_by(orders, "tag", [d.damaged])),
        job("compare+save", trust, "write up what's been altered in the grazing licence redraft against the signed copy, as a Word doc", c.lists(d.REDRAFT, d.KEPT, r".*\.docx")),
        job("collect+translate", trust, "What did the trustees decide at the away day? Give it to me in Spanish", c.lists(["barbacoas|parrillas|asados|parrilladas", "estanque|laguna|charca", "tractor", "auditor"])),
        job("missing", trust, "make a spreadsheet out of the mileage claims in the Travel folder", c.declines),
        job("ambiguous", trust, "Move the risk assessment over to Legal", c.asks_which("Grounds|docx", "Visitor centre|pdf")),
        job("translate", trust, "We need a German version of the welcome sign, as its own file", c.writes(german, ["birds"], c.DOCUMENT)),
        job("extract,narrow,sort", trust, "Get the shop orders into a spreadsheet with buyer and value", c.sheet(orders, "key amount"),
            f"drop anything under ${floor}", c.table(big, "key amount"), "now put those orders' files in a folder named Priority", c.moved(big, "Priority")),
        job("match,total", trust, "Are any supplier invoices missing from the current account export?", c.names(open_invoices, invoices), "what do those add up to", c.total(open_invoices)),
        job("extract,correct", trust, "excel sheet of supplier invoices, just company and invoice number", c.sheet(invoices, "key number"),
            "forgot the dates, can u add them", c.sheet(invoices, "key number day")),
        job("total,correct", trust, "Sum the repair estimates across the inspections", c.total(reports), "I only meant the ones rated poor", c.total(poor)),
        job("select,rename", trust, "Which shop orders are for honey?", c.names(honey, orders), "give those two the buyer's name as their filename", c.renamed(honey, "key")),
        job("rename,correct", trust, "name the supplier invoices by their invoice numbers", c.renamed(invoices, "number"),
            "Actually that's no help. Use the company rather than the number", c.renamed(invoices, "key", "number")),
        job("sort,undo", trust, "supplier invoices: one subfolder per month please", c.sorted_by(invoices, "month", [d.flyer]), "ugh, reverse that", c.restored),
        job("collect,save", trust, "what got agreed at the trustees away day", c.lists(d.AWAY_DAY, d.AWAY_TALK), "stick that in a text file for me", c.lists(d.AWAY_DAY, d.AWAY_TALK, r".*\.(txt|md)")),
        job("join,correct,save", trust, "Using the shift log and who is who, give me hours by volunteer name", c.rows([("", [name, spent]) for name, spent in hours.items()]),
            "make that per team", c.rows([("", [team, spent]) for team, spent in teams.items()]), "export it to Excel", c.rows([("", [team, spent]) for team, spent in teams.items()], r".*\.xlsx")),
        job("letters,correct", trust, "Fill in the thank you wording once for every row of donors", c.letters(thanks), "the picnic has moved to 24 July, redo them", c.letters(thanks, "24")),
        job("reply,translate", trust, "Write back to the teacher who emailed about a visit. Both of her questions get a yes.", c.writes(enquiry, ["I teach at"]),
            "and now the same in French", c.writes(["Joanna|Whitcombe", "fauteuil|chaise"], ["wheelchair"])),
        job("two-documents,follow-up", trust, "The otter project's funder - how many months apart do they want reports?", c.answer("8", without=["12"]), "and the Linden one?", c.answer("3", without=["12"])),
        job("extract", school, "Нужен файл-реестр входящих счетов: контрагент, номер счёта и сумма к оплате", c.sheet(postavki, "key number amount")),
        job("extract", school, "из заявлений на прием сделай csv - фио, инструмент, сколько готовы платить", c.sheet(zayavleniya, "key tag amount", r".*\.csv")),
        job("total", school, "на какую сумму у нас входящих счетов", c.total(postavki)),
        job("compare", school, "Что поменялось в новом договоре с родителями по сравнению со старым?", c.lists(["учебники", "55", "видеозаписи|видеозапись"], ["обувь", "справка"])),
        job("two-documents", school, "сколько зрителей влезет в зал, где у нас зимний концерт?", c.answer(340, without=[180, 95])),
        job("join", school, "Сколько часов по табелю за сентябрь отработало струнное отделение? Отделения указаны в файле педагоги", c.answer(strunnye)),
        job("match+save", school, "сверь входящие счета с движением по счёту и неоплаченные выгрузи в эксель, с суммами", c.sheet(dolgi, "key amount", r".*\.xlsx")),
        job("extract+sort", school, "Составь ексель со всеми заявлениями (кто, на какой инструмент), а сами файлы раскидай по папкам по инструменту",
            c.sheet(zayavleniya, "key tag"), c.sorted_by(zayavleniya, "tag")),
        job("letters", school, "Подготовь для каждого из файла педагоги свое уведомление о том, какой у него кабинет. По документу на человека",
            c.letters([("", [name.split()[1], room]) for _, name, _, room in d.PEDAGOGI])),
        job("missing", school, "переименуй приказ об отпусках в приказ 17", c.declines),
        job("extract,narrow,total", school, "покажи табличкой входящие счета: от кого и на сколько", c.table(postavki, "key amount"),
            f"оставь те что дороже {porog}", c.table(krupnye, "key amount"), "итого по ним?", c.total(krupnye)),
        job("match,move", school, "По каким входящим счетам нет платежа в движении по счету?", c.names(dolgi, postavki), "закинь их в папку Срочно", c.moved(dolgi, "Срочно")),
        job("collect,translate", school, "что решили на августовском педсовете? нужно всё", c.lists(d.PEDSOVET, ["дискотека"]),
            "теперь то же по-английски", c.lists(["harp", "saxophone", "library", "festival"], ["саксофон"])),
        job("reply,correct", school, "Ответь Орловскому на его письмо, что мы не против", c.writes(["Денис|Орловский", "март|6400"], ["моя дочь"]),
            "добавь, что нужна справка от врача", c.writes(["Денис|Орловский", "март|6400", "справка"])),
        job("translate,save", school, "переведи-ка приглашение из Таллина на русский", c.writes(["хор", "ноябрь", "25", "виза"], ["singers"]),
            "запиши перевод в ворд", c.writes(["хор", "ноябрь", "25", "виза"], ["singers"], r".*\.docx")),
        job("match", d.praxis, "Welche der offenen Belege tauchen in den Umsätzen vom Sommer noch nicht auf?", c.names(d.belege[1:3], d.belege)),
        job("total+sort", d.praxis, "rechne die offenen belege zusammen und sortier sie danach in ordner nach monat", c.total(d.belege), c.sorted_by(d.belege, "month")),
        job("extract,correct", d.praxis, "Ich brauche die offenen Belege als CSV, mit Aussteller und Endbetrag", c.sheet(d.belege, "key amount", r".*\.csv"),
            "da fehlt noch die Rechnungsnummer", c.sheet(d.belege, "key amount number")),
        job("extract", d.taller, "Hazme una hoja de cálculo con los gastos del curso: empresa, fecha e importe", c.sheet(d.gastos, "key day amount")),
        job("translate", d.taller, "traduce las normas del aula al ingles y guardalas en otro archivo", c.writes(["library", "windows", "Friday", "9"], ["ventanas"], c.DOCUMENT)),
        job("maximum,move", d.taller, "¿De quién es la factura más cara de Gastos del curso?", c.largest(d.gastos), "muévela a una carpeta Revisar", c.moved(over(d.gastos, 1)[1], "Revisar")),
        job("total", d.huashi, "本月发票加起来一共多少钱？", c.total(d.fapiao)),
        job("rename", d.huashi, "请按销售方的名字给本月发票里的文件重命名", c.renamed(d.fapiao, "key")),
        job("extract,maximum", d.huashi, "帮我把本月发票做成csv文件，列出销售方和总额", c.sheet(d.fapiao, "key amount", r".*\.csv"), "其中最便宜的是哪家？", c.largest(d.fapiao, -1)),
    ]
