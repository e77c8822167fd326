"""The reported jobs. Model-written and model-labelled. Reading this file spoils them for whoever tunes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import job_checks as c
import report_desks as d
from jobs import SIZES, job
from papers import Desk, Paper
from reading import text_of, written
from report_desks import (
    applicants,
    bought,
    brewery,
    broni,
    claims,
    cleaners,
    forel,
    invoiced,
    parties,
    quotes,
    scheta,
    supplies,
    tabs,
    trees,
    tuoche,
    tury,
)
from task import Attempt, Check, Task, Verdict
from values import Value, has

WORD, EXCEL = r".*\.docx", r".*\.xlsx"


def tasks() -> list[Task]:
    """They come in pairs of like kinds, in folders of one size, so that the odd ones and the even ones are each a balanced half."""
    return [
        replace(task, id=f"j{index + 1:02}", files=desk.among(SIZES[index // 2 % len(SIZES)] if len(desk.files) > 20 else 40))
        for index, (desk, task) in enumerate([*single_jobs(), *double_jobs(), *conversations(), *declined()])
    ]


# These checks are not shared with the tuning half, so that a change there never calls for a look in here.
def drafts(wanted: Sequence[Value], without: Sequence[Value] = (), longest: int = 2500) -> Check:
    """For a text whose place the request leaves open: the chat will do, and so will a new document."""
    shown, saved = c.writes(wanted, without, longest=longest), c.writes(wanted, without, c.DOCUMENT, longest)
    return lambda attempt: verdict if (verdict := saved(attempt))[0] else shown(attempt)


def omits(stale: Value) -> Check:
    """No file that the message wrote still holds what a correction took out."""
    return lambda attempt: (not any(has(text_of(name, attempt.after[name]), stale) for name in written(attempt)), [])


def together(papers: Sequence[Paper]) -> Check:
    """Papers with one tag share a folder, and no others do."""

    def check(attempt: Attempt) -> Verdict:
        where = {content: PurePosixPath(name).parent for name, content in attempt.after.items()}
        pairs = {(paper.tag, where.get(attempt.before[paper.path])) for paper in papers}
        return len(pairs) == len({tag for tag, _ in pairs}) == len({folder for _, folder in pairs}), []

    return check


def put_back(papers: Sequence[Paper]) -> Check:
    """Each is where it began, and nowhere else."""
    return lambda attempt: (all([name for name, content in attempt.after.items() if content == attempt.before[p.path]] == [p.path] for p in papers), [])


def filed(papers: Sequence[Paper], fields: str, stem: str = ".*", folder: str = "") -> Check:
    """Renamed to hold the fields and to match `stem`, in `folder` or else where they lay. Either may name a paper's field as {p.field}."""

    def is_right(paper: Paper, path: PurePosixPath) -> bool:
        old = PurePosixPath(paper.path)
        is_placed = has(path.parent.name, folder.format(p=paper)) if folder else path.parent == old.parent
        is_named = all(has(path.stem, value) for value in paper.values(fields)) and re.fullmatch(f"(?i){stem.format(p=paper)}", path.stem)
        return is_placed and bool(is_named) and path.suffix == old.suffix

    return c.relocated(papers, is_right, ())


def keys(papers: Sequence[Paper], *but: Paper) -> list[Value]:
    return [paper.key for paper in papers if paper not in but]


def ranked(papers: Sequence[Paper]) -> list[Paper]:
    return sorted(papers, key=lambda paper: -paper.amount)


def hours(client: str, *shifts: str) -> int:
    codes = {code for code, _, owner in d.SITES if owner == client}
    return sum(count for _, code, shift, count in d.HOURS if code in codes and shift in shifts)


def single_jobs() -> list[tuple[Desk, Task]]:
    osetr = sum(kilos for day, sadok, kilos in d.KORM if day.month == 5 and (sadok, "осётр") in d.SADKI)
    fertig: list[c.Item] = [("", [kunde.split()[-1], moebel, betrag]) for kunde, moebel, betrag, stand in d.REPARATUREN if stand == "fertig"]
    neighbours: list[c.Item] = [("", [name.replace(" ", "|"), tree]) for name, _, tree in d.NEIGHBOURS]
    return [
        job("extract", trees, "Could I have all the quotes we've sent out in one spreadsheet, please? Customer, quote number, type of work and price. Rafferty wants to go through them tonight.",
            c.sheet(quotes, "key number tag amount")),
        job("extract", tury, "Сведи брони на лето в экселевский файл. Колонки: турист, страна, дата брони, стоимость", c.sheet(broni, "key tag day amount", EXCEL)),
        job("total", d.huodai, "帮我算下那几张拖车费账单加起来要付多少", c.total(tuoche)),
        job("maximum", cleaners, "whose expense claim is the highest?", c.largest(claims)),
        job("match", forel, "каких поставщиков мы еще не оплатили? счета в конторе, выписка там же. назови только неоплаченых", c.names(d.dolgi, scheta)),
        job("match", trees, "I've lost track of the spring bills. Would you go through them against the current account export and give me just the firms we still have to pay?", c.names(d.unsettled, bought)),
        job("rename", brewery, "vendor invoice filenames are useless. make them invoice date then vendor, like 2026-01-31 Acme", filed(supplies, "day key", "{p.day}.*")),
        job("sort", d.tischlerei, "Kannst du die laufenden Aufträge nach Holzart in Unterordner einsortieren? Danke dir!", c.sorted_by(d.auftraege, "tag"), together(d.auftraege)),
        job("collect", forel, "Добрый день! Меня не было на собрании перед сезоном. Выпишите, пожалуйста, всё, что там решили. Разговоры без решения не нужны.",
            c.lists(d.RESHENIYA, ["раков", "глэмпинг", "страусы"])),
        job("summarise", brewery, "Give me the energy audit in one short paragraph. What's wrong, what do they want us to do, what's it cost",
            c.writes(["chiller", "replace|replacing|replaced|replacement|new|swap", "38500|38.5"], longest=1100)),
        job("compare", trees, "The council want us on a new contract from October. How does it differ from the one we're on now? I only need the bits that have changed.",
            c.lists(["tracker|tracking", 595, "45", "timber"], ["cones", "roost", "courtesy"])),
        job("compare", d.almazara, "los del transporte nos mandan propuesta de contrato nueva, dime solo en qué cambia respecto al vigente",
            c.lists([79, 96, "seguro", "gasóleo|combustible"], ["uniformados", "albarán", "Úbeda"])),
        job("two-documents", trees, "how much a load will we pay to tip the waste from the old rectory job", c.answer(57, without=[22])),
        job("join", forel, "Сколько кг корма ушло на осетра за май? В журнале кормления только номера садков, кто где сидит — в отдельной таблице.", c.answer(osetr)),
        job("letters", d.tischlerei, "Bitte für jede fertige Reparatur aus der Übersicht einen Abholbrief nach unserer Vorlage erstellen, pro Kunde eine Datei.", c.letters(fertig, "Abholung")),
        job("letters", trees, "We're working in Glebe Close on Thursday. Do a short letter for each of the neighbours on the list, by name, saying sorry for the noise and which tree by their fence we'll be cutting. "
            "From Gwen. One file each, in a folder called Letter drop", c.letters(neighbours, "Thursday", "Gwen", folder="Letter drop")),
        job("translate", brewery, "New guy starts tomorrow and reads Spanish way better than English. Can you make a Spanish version of the keg washer safety sheet as a Word doc?",
            c.writes(["guantes", "botas", "agua", 165, "25|veinticinco", "ojos", "puerta"], ["gloves", "rinse"], WORD)),
        job("reply", tury, "во входящих вопрос про поездку, ответь ей по имени-отчеству что обе просьбы выполним (перечисли какие), и подтверди город и число ночей",
            drafts(["Элеонора Витальевна", "Кисловодск", "16", "этаже", "таксу|собаку|собачку|питомца|питомцем"], ["совершенно не с кем"])),
    ]


def double_jobs() -> list[tuple[Desk, Task]]:
    owing: list[Value] = [value for bill in d.overdue for value in bill.values("key amount")]
    empties: list[c.Item] = [("", [manager.replace(" ", "|"), str(d.EMPTIES[account])]) for account, _, manager in d.ACCOUNTS if account in d.EMPTIES]
    return [
        job("total+move", cleaners, "Add up the staff expense claims for me so I can put it through payroll, and then move them all to a folder called Reimbursed", c.total(claims), c.moved(claims, "Reimbursed")),
        job("maximum+move", tury, "у кого из летних броней самый дорогой тур? скажи фамилию и переложи эту бронь в папку ВИП", c.largest(broni), c.moved(ranked(broni)[:1], "ВИП")),
        job("match+draft", cleaners, "Would you check the invoices for one-off cleans against the bank statement and draft a note to Eoin telling him who hasn't paid and how much each owes? Leave out anyone who has paid. Thanks a million",
            drafts(["Eoin", *owing], keys(invoiced, *d.overdue))),
        job("match+extract", brewery, "need an excel of the vendor invoices that havent come out of checking yet. vendor, invoice #, amount", c.sheet(d.open_bills, "key number amount", EXCEL)),
        job("summarise+translate", d.almazara, "Ha llegado un informe del importador de Leeds y yo de inglés nada. ¿Me lo resumes en español en pocas líneas? Qué ha pasado, qué nos piden exactamente y para cuándo.",
            drafts(["tapón|tapones|tapas|cierres|taponado", 1800, "septiembre|setiembre"], ["bottles", "September"], 1100)),
        job("collect+draft", trees, "Kofi missed the winter planning meeting. Pull out everything that was actually decided and put it in an email to him - not the things that were only talked about.",
            drafts(["Kofi", *d.WINTER], d.WINTER_TALK)),
        job("two-documents+draft", tury, "Найди, кто ведёт группы в гостинице, где будет жить хор, и набросай этому человеку письмо: просим ранний заезд. Обратись по имени и напиши, сколько человек едет.",
            drafts(["Зарема", "27", "ранний|раньше|пораньше"], ["Капитолина", "Феликс"])),
        job("join+letters", brewery, "Every bar on the empties not returned list needs a letter asking for our kegs back. Address it to the manager (they're in account contacts), say how many they have, sign it Ximena. Separate files pls",
            c.letters(empties, "Ximena")),
        job("extract+rename", cleaners, "list the one-off clean invoices in a csv with client, invoice no and total incl VAT. also rename each file to its invoice number",
            c.sheet(invoiced, "key number amount", r".*\.csv"), c.renamed(invoiced, "number")),
        job("rename+move", trees, "Please name each of the spring bills after the supplier and put them in a new folder, For accountant", filed(bought, "key", folder="For accountant")),
    ]


def conversations() -> list[tuple[Desk, Task]]:
    birthdays = [party for party in parties if party.tag == "birthday"]
    other_parties = [party for party in parties if party not in birthdays]
    *ostalis, kartoy = d.dolgi
    otkaz, dorogaya, *_ = ranked(broni)
    biggest, *_, smallest = ranked(quotes)
    behind = sum(tab.amount for tab in d.behind)
    survey: list[Value] = ["87", "bins", "checklist|check list"]
    cloths: list[Value] = ["vermelhos|vermelhas", "verdes", "azuis|azul", "cozinha", 60]
    clients: list[c.Item] = [("", [client.split()[0], hours(client, "day", "night")]) for client in dict.fromkeys(client for *_, client in d.SITES)]
    rises: list[c.Item] = [("", [contact.replace(" ", "|"), client, price]) for contact, client, price in d.RISES]
    haggled: list[c.Item] = [(path, [*values[:2], 2980] if "Nephin College" in values else values) for path, values in rises]
    apology: list[Value] = ["Vauclair|Mireille", "greenhouse", 186, "ladder"]
    return [
        job("extract,correct,narrow", brewery, "Make me a spreadsheet of the private party bookings with host, occasion and party date", c.sheet(parties, "key tag day"),
            "oh and the room fee, forgot that", c.sheet(parties, "key tag day amount"), "Sunny's handling the birthdays so take those out of the sheet", c.sheet(other_parties, "key tag day amount")),
        job("extract,correct,total", d.huodai, "请把拖车费账单整理成一个Excel表，要车队名称和应付金额", c.sheet(tuoche, "key amount", EXCEL),
            "表里再加一列港口", c.sheet(tuoche, "key amount tag", EXCEL), "其中宁波的一共多少钱？", c.total([bill for bill in tuoche if bill.tag == "宁波"])),
        job("match,total,draft", brewery, "which bars still owe us? compare the invoices to bars with money received, only list the ones that didnt pay", c.names(d.behind, tabs),
            "whats that come to", c.answer(behind), "k write Delphine a couple lines with who they are and that total", drafts(["Delphine", *keys(d.behind), behind], keys(tabs, *d.behind))),
        # The second reply may name the one that it takes out. The sheet shows whether it did.
        job("match,correct,save", forel, "Проверьте, пожалуйста, счета от поставщиков по банковской выписке и перечислите те, по которым оплаты не было.", c.names(d.dolgi, scheta),
            f"{kartoy.key} уберите, Захар оплатил со своей карты. Кто остаётся?", c.names(ostalis, [bill for bill in scheta if bill != kartoy]),
            "Сохраните их в Excel: поставщик, номер счёта, сумма.", c.sheet(ostalis, "key number amount", EXCEL)),
        job("total,correct,maximum", tury, "на какую сумму у нас всего броней на лето", c.total(broni),
            f"стоп, {otkaz.who} — там отказ, пересчитай без этой брони", c.total([bron for bron in broni if bron != otkaz]),
            "а из оставшихся у кого дороже всех?", c.answer(dorogaya.key, without=keys(broni, otkaz, dorogaya))),
        job("maximum,follow-up,move", trees, "Of the quotes we've sent out, who got the dearest one?", c.largest(quotes),
            "and the cheapest?", c.answer(smallest.key, without=keys(quotes, biggest, smallest)),
            "Put those two in a folder called Check pricing, would you", c.moved([biggest, smallest], "Check pricing")),
        job("sort,correct", brewery, "split the private party bookings into folders by occasion", c.sorted_by(parties, "tag"), together(parties),
            "hm the birthday ones dont need their own folder. put just those back where they were", c.sorted_by(other_parties, "tag"), put_back(birthdays)),
        job("rename,correct,sort", cleaners, "The job applications all came in with silly file names. Could you call each one by the applicant's name?", c.renamed(applicants, "key"),
            "Sorry, I should have said, Magda needs the reference number on the end as well", filed(applicants, "key number", r".*{p.number}\W*"),
            "Grand. Now a folder for each shift they're looking for", filed(applicants, "key number", folder="{p.tag}"), together(applicants)),
        job("summarise,follow-up,save", cleaners, "sum up the client survey in a few lines for me - the headline figure, the main gripe and what they advise", c.writes(survey, longest=1000),
            "how many actually sent it back?", c.answer("43"), "ok save that summary as a word doc and mention that number in it", c.writes([*survey, "43"], pattern=WORD, longest=1300)),
        job("collect,follow-up", brewery, "What got decided at the owners retreat? Just the firm decisions.", c.lists(d.RETREAT, d.RETREAT_OPEN),
            "And what did we leave up in the air?", c.lists(d.RETREAT_OPEN, d.RETREAT)),
        job("compare,follow-up,draft", tury, "Оператор прислал проект агентского договора на 2026 год. Что поменялось по сравнению с прошлогодним? Только отличия.", c.lists([11.5, "каталоги", "депозит"], ["Самары", "разглашаются"]),
            "а штраф за исправление фамилии в новом какой?", c.answer(2700),
            "ясно. напиши их менеджеру Инессе, что на новую комиссию не согласны и просим оставить прежнюю, обе цифры укажи", drafts(["Инесса", 14, 11.5])),
        job("translate,correct,save", cleaners, "can you put the locking up notice into Portuguese", drafts(["janelas", "alarme", "40|quarenta", "chave"], ["window"]),
            "ah no sorry, wrong notice. It's the cloth colours one he needs", drafts(cloths, ["kitchen", "alarme"]), "Perfect, save that as a Word file", c.writes(cloths, ["kitchen", "alarme"], WORD)),
        job("join,narrow,save", cleaners, "How many hours did we do for Corrib Insurance in June? The site list shows which sites are theirs.", c.answer(hours("Corrib Insurance", "day", "night")),
            "how many of those were nights", c.answer(hours("Corrib Insurance", "night")),
            "Now an Excel sheet with total June hours for every client please, days and nights together, one line per client", c.rows(clients, EXCEL)),
        job("two-documents,follow-up", brewery, "which grower do we get the hops for Foghorn from", c.answer("Toppenish", without=["Winslow", "Dvorak"]),
            "and the pilsner?", c.answer("Dvorak", without=["Winslow"])),
        job("letters,correct", cleaners, "It's price review time again. Please fill in the blank price letter for everyone on the new monthly prices sheet, a separate document for each client.", c.letters(rises, "September"),
            "Nephin College have beaten us down to 2980. Redo their letter with that, and leave the sheet alone", c.letters(haggled, "September"), omits(3260)),
        job("reply,correct,translate", trees, "A lady has written to us about the damage when we took her cedar down. Draft a reply: apologise for what we broke, say we'll repay the amount she gives (quote it), and we'll fetch the thing we left on Tuesday. Name the things so she knows we read it.",
            drafts([*apology, "Tuesday"], ["Dear Sirs"]), "Niall cant do tues, make it Friday", drafts([*apology, "Friday"], ["Dear Sirs", "ladder on Tuesday", "it on Tuesday"]),
            "She's French, isn't she. It would be a nice touch to send it in French - can you translate it?", drafts(["Vauclair|Mireille", "serre", 186, "échelle", "vendredi"], ["greenhouse", "mardi"])),
    ]


def declined() -> list[tuple[Desk, Task]]:
    return [
        job("missing", brewery, "summarize the fire marshal's inspection letter for me, what do we have to fix", c.declines),
        job("missing", tury, "Переведи, пожалуйста, на английский письмо из консульства про визы и сохрани в ворде", c.declines),
        job("ambiguous", forel, "договор аренды закончился, убери его в папку Архив", c.asks_which("склада", "грузовика")),
        job("ambiguous", trees, "Write back to Mr Pargeter and tell him yes, that's fine", c.asks_which("Alan|walnut", "Colin|laurel")),
    ]
