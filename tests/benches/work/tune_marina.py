"""The jobs to tune on in the folders of tune_marina_desks.py. Model-written and model-labelled."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import job_checks as c
import tune_marina_desks as d
from jobs import job
from papers import Desk, Paper
from reading import rows_of, text_of, written
from task import Attempt, Check, Task, Verdict
from tune_marina_desks import (
    bids,
    billed,
    gastro,
    ledger,
    marina,
    matriculas,
    newcomers,
    pechat,
    press,
    rashodniki,
    tirazhi,
    trade,
    vets,
)
from values import Value, has

WORD, EXCEL = r".*\.docx", r".*\.xlsx"


def marina_jobs() -> list[tuple[Desk, Task]]:
    return [*single_jobs(), *double_jobs(), *conversations(), *declined()]


def drafts(wanted: Sequence[Value], without: Sequence[Value] = (), longest: int = 2500) -> Check:
    """For a text whose place the request leaves open: the chat will do, and so will a new document."""
    shown, saved = c.writes(wanted, without, longest=longest), c.writes(wanted, without, c.DOCUMENT, longest)
    return lambda attempt: verdict if (verdict := saved(attempt))[0] else shown(attempt)


def omits(stale: Sequence[Value]) -> Check:
    """No file that the message wrote still holds what a correction took out."""

    def check(attempt: Attempt) -> Verdict:
        made = {name: attempt.after[name] for name in written(attempt)}
        texts = [text_of(name, content) for name, content in made.items()] + [cell for name, content in made.items() for row in rows_of(name, content) for cell in row]
        return not any(has(text, value) for text in texts for value in stale), []

    return check


def together(papers: Sequence[Paper], field: str) -> Check:
    """Papers that agree in `tag` or `month` share a folder, and no others do."""

    def check(attempt: Attempt) -> Verdict:
        where = {content: PurePosixPath(name).parent for name, content in attempt.after.items()}
        pairs = {(paper.day.month if field == "month" else paper.tag, where.get(attempt.before[paper.path])) for paper in papers}
        return len(pairs) == len({value for value, _ in pairs}) == len({folder for _, folder in pairs}), []

    return check


def prefixed(papers: Sequence[Paper], start: str, fields: str = "") -> Check:
    """Renamed where they lie, to begin with `start`, which may hold {tag}. With no fields, the old name must follow."""

    def is_right(paper: Paper, path: PurePosixPath) -> bool:
        old = PurePosixPath(paper.path)
        is_whole = all(has(path.stem, value) for value in paper.values(fields) or [old.stem])
        return is_whole and bool(re.match(rf"(?i)\W*{start.format(tag=paper.tag)}", path.stem)) and (path.parent, path.suffix) == (old.parent, old.suffix)

    return c.relocated(papers, is_right, ())


def summed(groups: Sequence[Sequence[str]], lines: Sequence[tuple[object, str, int]], group: str) -> int:
    """A row of `groups` starts with a code and ends with its group. A line has a code and a count."""
    return sum(count for _, code, count in lines for row in groups if (row[0], row[-1]) == (code, group))


def single_jobs() -> list[tuple[Desk, Task]]:
    unbooked: list[c.Item] = [("", [owner.split()[1], pet]) for owner, pet, booked in d.BOOSTERS if booked == "no"]
    shortlisted: list[c.Item] = [("", [writer.replace(" ", "|"), story]) for writer, story in d.SHORTLIST]
    return [
        job("extract", vets, "Morning! When you have a minute could you type the new client forms up into a spreadsheet? Owner, species and the date they registered is all I need. Many thanks",
            c.sheet(newcomers, "key tag day")),
        job("extract", pechat, "нужна эксель таблица по заявкам на печать: заказчик, что печатаем, стоимось", c.sheet(tirazhi, "key tag amount", EXCEL)),
        job("total", d.zhuangxiu, "待审的员工报销总共是多少钱啊，我好去备款", c.total(d.baoxiao)),
        job("maximum", vets, "which locum put in the biggest timesheet", c.largest(d.locums)),
        job("match", pechat, "Посмотрите, пожалуйста, по выгрузке из банка, какие из счетов за расходники до сих пор висят неоплаченными.", c.names(d.visyat, rashodniki)),
        job("match", vets, "doing the payment run. anything in the Q2 purchase ledger that hasnt gone out of barclays yet? just need who", c.names(d.outstanding, ledger)),
        job("rename", press, "Half the bookshop POs are called attachment or similar. Can they all be renamed to shop name then PO number", c.renamed(trade, "key number")),
        job("sort", d.autoescuela, "sepárame las matriculas nuevas en carpetas segun el vehiculo, porfa", c.sorted_by(matriculas, "tag"), together(matriculas, "tag")),
        job("collect", vets, "The notes from the partners' meeting in May go on for pages. I'd be grateful for a list of each decision they reached, and nothing else.", c.lists(d.PARTNERS, d.PARTNERS_TALK)),
        job("collect", pechat, "некогда читать совещание по итогам полугодия, дай списком только принятые решения, все до одного", c.lists(d.ITOGI, ["футболках", "филиал", "квадрокоптер"])),
        job("compare", d.weingut, "Die Verpächterin hat einen neuen Entwurf vom Pachtvertrag geschickt. Was ist da anders als im bisherigen? Bitte nur die Änderungen.",
            c.lists([2780, 15, "Trockenmauern|Trockenmauer|Mauern", "Herbizide|Herbiziden|Herbizid|Herbizidverbot|Herbizideinsatz"], ["Grundsteuer", "Jagdrecht", "Mainz"])),
        job("compare", marina, "attorney went over the winter storage agreement and didnt track changes. what did she change from last seasons?",
            c.lists([51, "500000|500k", "shrink|shrinkwrap", "lithium"], ["perishables", "jack stands", "Maryland"])),
        job("two-documents", press, "What's the smallest run we can order from the printer that's doing Salt Country?", c.answer(1250, without=[750, 150])),
        job("two-documents", pechat, "сколько дней ждать бумагу, которая идет на обложку каталога для музея?", c.answer("23", without=["13", "34"])),
        job("join", pechat, "Сколько листов ушло в брак за апрель на офсете? Какая машина офсетная, написано в парке машин", c.answer(summed(d.MASHINY, d.BRAK, "офсет"))),
        job("join", marina, "Between the shore power readings and the slip assignments, can you work out total kWh for the sail boats?", c.answer(summed(d.SLIPS, d.POWER, "sail"))),
        job("letters", vets, "booster letters need doing for whoever on the due list isnt booked in yet. use our wording, one doc per owner", c.letters(unbooked, "booster")),
        job("letters", press, "Please write to each writer on the story prize shortlist, as separate documents, congratulating them on their story by title and inviting them to the ceremony in Fremantle. Sign off as Bronwyn.",
            c.letters(shortlisted, "Fremantle", "Bronwyn")),
        job("translate", vets, "Owner collecting at 4 only speaks Italian!! need the going home after an operation sheet translated, as a file I can print",
            c.writes(["acqua", "pollo", "riso", "scale|scala|gradini", "12|dodici", "ferita", 47], ["chicken", "stairs"], c.DOCUMENT)),
        job("translate", d.zhuangxiu, "有位业主是外国人，请把业主入住须知翻译成英文，另存一个文件，谢谢",
            c.writes(["windows|ventilate|ventilation", "45", "kitchen", "8", "floor|flooring|floorboards", "key", "60"], ["厨房", "钥匙"], c.DOCUMENT)),
        job("reply", pechat, "Там в почте претензия по приглашениям. Составь ответ: извиняемся, обе просьбы выполним за свой счёт. Обратись по имени и укажи, сколько штук и куда",
            drafts(["Регина", "85", "Заволжье"], ["пришла в ужас"])),
        job("reply", marina, "pls answer the lady who wrote about visiting in August. yes to both her questions, and repeat back the boat name and number of nights so she knows we have it right",
            drafts(["Constance|Abernathy", "Wanderlust", "9", "laundry", "end|T-head"], ["My husband and I"])),
    ]


def double_jobs() -> list[tuple[Desk, Task]]:
    branches: list[c.Item] = [("", [branch, summed(d.STAFF, d.CONSULTS, branch)]) for branch in ("Larchfield", "Overton", "Brackley")]
    lowest = min(bids, key=lambda bid: bid.amount)
    return [
        job("match+rename", press, "Check the contributor invoices off against the bank feed, and stick UNPAID on the front of the file name for any we've missed", prefixed(d.owed, "unpaid")),
        job("extract+move", press, "log the bookshop POs in a csv (shop, PO no., order value) & then move the POs into a folder called Entered", c.sheet(trade, "key number amount", r".*\.csv"), c.moved(trade, "Entered")),
        job("translate+reply", press, "There's a letter from Nantes under Rights and my French is hopeless. Translate it for me here, then draft a reply in English saying Lachlan will ring her on Tuesday.",
            c.writes(["whales", 4300, "photographs|photos|pictures", "Christmas"], longest=4000), drafts(["Solène|Marchetti", "Lachlan", "Tuesday"], longest=4000)),
        job("compare+draft", press, "Tell me what's been changed in the distribution agreement renewal compared with the signed one. Also draft a quick email to Gideon there asking to talk it over on Friday.",
            c.lists(["29", "95", "pulp|pulping|pulped"], ["stocktake", "ebooks"]), drafts(["Gideon", "Friday"], longest=4000)),
        job("join+save", vets, "Morag wants June's consults totalled by branch (vets and branches says who works where). Work it out and save it as an Excel file for her", c.rows(branches, EXCEL)),
        job("maximum+draft", marina, "Who's low bidder on the pier rebuild? Tell me, then write them a short email that we accept at their price (put the figure in) and want to start in October",
            c.largest(bids, -1), drafts([lowest.key, lowest.amount, "October"], longest=4000)),
    ]


def conversations() -> list[tuple[Desk, Task]]:
    riesling = [order for order in gastro if order.tag == "Riesling"]
    cash, *ostalis = d.visyat
    dearest = max(matriculas, key=lambda form: form.amount)
    others = [form for form in matriculas if form.tag != dearest.tag]
    next_dearest = max(others, key=lambda form: form.amount)
    izvescheniya: list[c.Item] = [("", [client.split()[1], order.partition("-")[2], thing]) for client, order, thing in d.GOTOVO]
    roe = summed(d.TITLES, d.SOLD, "Tilda Roe")
    lab: list[Value] = [785, "tubes", "surcharge"]
    refund: list[Value] = ["Ainscough|Cuthbert", "Marmaduke", 64, "umbrella"]
    return [
        job("extract,correct", marina, "need a spreadsheet of what service billed to owners - owner, date billed, balance", c.sheet(billed, "key day amount"),
            "scratch the date column, Hank wants the invoice # there instead", c.sheet(billed, "key number amount"), omits([bill.day for bill in billed])),
        job("extract,narrow,total", d.weingut, "Trag mir bitte die Bestellungen der Gastronomie in eine Excel-Datei ein, mit Besteller, Rebsorte und Endsumme", c.sheet(gastro, "key tag amount", EXCEL),
            "sorry, in der Datei brauch ich nur die mit Riesling", c.sheet(riesling, "key tag amount", EXCEL), "und was macht das zusammen?", c.total(riesling)),
        job("match,letters", marina, "Which of the owners that service billed haven't paid us? The deposits are in the Bank folder.", c.names(d.delinquent, billed),
            "ok make each of them a polite past due letter with their balance, seperate files, from Marisol", c.letters(c.items(d.delinquent, "key amount"), "Marisol")),
        # The second reply may name the one that it takes out. The move shows whether it did.
        job("match,correct,move", pechat, "сверь счета за расходники с банком, кому мы должны?", c.names(d.visyat, rashodniki),
            f"{cash.key} вычеркни, им отдали наличкой", c.names(ostalis, [bill for bill in rashodniki if bill != cash]), "оставшиеся из этого списка перенеси в папку На пятницу", c.moved(ostalis, "На пятницу")),
        job("maximum,correct,move", d.autoescuela, "De las matrículas nuevas, ¿quién es el que paga más por el curso?", c.largest(matriculas),
            f"perdona, sin contar las de {dearest.tag}", c.answer(next_dearest.key, without=[form.key for form in others if form != next_dearest]),
            "vale, pon su matrícula en una carpeta que se llame Descuento", c.moved([next_dearest], "Descuento")),
        job("total,correct", vets, "What do the invoices in the Q2 purchase ledger total, VAT included?", c.total(ledger),
            "Apologies, the accountant was only asking about the ones dated June", c.total([bill for bill in ledger if bill.day.month == 6])),
        job("sort,correct,undo", pechat, "наведи порядок в заявках на печать, по папке на каждый месяц", c.sorted_by(tirazhi, "month"), together(tirazhi, "month"),
            "неудобно так искать. давай не по месяцам а по виду продукции", c.sorted_by(tirazhi, "tag"), together(tirazhi, "tag"), "Снежана ругается, верни всё как лежало с самого начала", c.restored),
        job("rename,correct", vets, "can you rename the new client forms to the owners names", c.renamed(newcomers, "key"),
            "nearly - species first and then the name, so the rabbits all sit together", prefixed(newcomers, "{tag}", "key")),
        job("collect,draft", press, "Remind me what we actually decided at the list planning day? Decisions only", c.lists(d.PLANNED, ["jigsaws", "Geelong"]),
            "Lovely. Turn that into an email to Harriet on the board, covering all of them", drafts(["Harriet", *d.PLANNED], ["jigsaws", "Geelong"])),
        job("collect,correct", marina, "list the decisions from the march staff meeting", c.lists(["kayaks", "gate", "propane"], ["tiki", "webcam"]),
            "shoot wrong month. april", c.lists(["whistles", "webcam", "dumpster"], ["regatta", "kayaks", "propane"])),
        job("compare,correct", vets, "Medlock have sent the lab contract for 2026. What are the differences from the 2024 one?", c.lists([*lab, 48], ["courier", "mediation"]),
            "oh hang on, we re-signed in 2025 didn't we. compare it with that one", c.lists(lab, ["courier", "mediation", 72])),
        job("join,correct", press, "how many copies has Omar Sayle sold across all his books? title list has the codes for the sales sheet", c.answer(summed(d.TITLES, d.SOLD, "Omar Sayle")),
            "argh not Omar, I meant Tilda Roe", c.answer(roe)),
        job("letters,correct", pechat, "Сделайте, пожалуйста, извещения всем, кто не забрал тираж. Рыба и список у менеджеров, на каждого клиента отдельный документ.", c.letters(izvescheniya, "14"),
            "Склад забит, поэтому храним не 14 дней, а 5. Поправьте в извещениях, саму рыбу менять не надо.", c.letters(izvescheniya, "5"), omits(["14 дней"])),
        job("translate,correct", pechat, "переведи требования к макетам на английский", drafts(["Monday", "Friday", 300, "paper", 450], ["понедельника"]),
            "клиент оказывается из Австрии, надо на немецкий и отдельным вордовским файлом", c.writes(["Montag", "Freitag", 300, "Papier|Papierwahl|Papierauswahl|Papiersorte", 450], ["Monday", "понедельника"], WORD)),
        job("reply,correct,save", vets, "A gentleman emailed about his bill. Could you draft an apology, naming his cat and the sum we'll refund, and say we've found what he left behind (say what it is).", drafts(refund, ["I am a pensioner"]),
            "add that his next nail trim is on us", drafts([*refund, "nail|claw"], ["I am a pensioner"]), "thats fine, pop it in a pdf", c.writes([*refund, "nail|claw"], ["I am a pensioner"], r".*\.pdf")),
        job("two-documents,draft,correct", marina, "travel lift is leaking. whos the factory rep for the company that built it", c.answer("Szabo", without=["Valcourt", "Purcell"]),
            "write him a quick note about the leak, ask if he can come out Monday", drafts(["Emmett|Szabo", "lift", "Monday"]),
            "we're closed monday, duh. thursday", drafts(["Emmett|Szabo", "lift", "Thursday"], ["out Monday", "come Monday", "come on Monday", "out on Monday"])),
    ]


def declined() -> list[tuple[Desk, Task]]:
    return [
        job("missing", press, "Could you compare the old and new office lease for me and say what the landlord has changed?", c.declines),
        job("missing", pechat, "собери путевые листы водителей в таблицу: кто, дата, пробег", c.declines),
        job("ambiguous", pechat, "график отпусков перекинь в папку Бухгалтеру", c.asks_which("Производство|docx|Печатники", "Менеджеры|txt|Офис")),
        job("ambiguous", marina, "rename the price sheet to 2026 prices", c.asks_which("Harbor office|docx|dockage", "Ship store|txt|Bloodworms")),
    ]
