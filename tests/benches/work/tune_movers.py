"""The jobs to tune on in the folders of tune_movers_desks.py. Model-written and model-labelled."""

from collections.abc import Sequence

import job_checks as c
import tune_movers_desks as d
from jobs import job
from papers import Desk, over
from task import Task
from tune_movers_desks import (
    ads,
    bakery,
    breakages,
    fees,
    movers,
    nakladnye,
    rentals,
    subbies,
    theatre,
    torty,
    vans,
)
from values import has


def movers_jobs() -> list[tuple[Desk, Task]]:
    """They come in pairs of like kinds, so that the odd ones and the even ones are each a balanced half."""
    return [*single_jobs(), *conversations(), *declined()]


def summed(groups: Sequence[Sequence[str]], lines: Sequence[tuple[object, str, int]]) -> dict[str, int]:
    """A row of `groups` starts with a code and ends with its group. A line has a code and a count."""
    return {group[-1]: sum(count for _, code, count in lines for row in groups if (row[0], row[-1]) == (code, group[-1])) for group in groups}


def single_jobs() -> list[tuple[Desk, Task]]:
    offers: list[c.Item] = [("", [name.split()[1], role]) for name, role, offer in d.CAST if offer == "yes"]
    return [
        job("extract", movers, "The insurer wants our damage claims on a spreadsheet. They need the claimant, the case number and the sum claimed.", c.sheet(breakages, "key number amount")),
        job("extract", theatre, "hey can you pull the signed rentals together as fall rentals.csv? renter / which space / event date / fee", c.sheet(rentals, "key tag day amount", r"fall[ _]rentals\.csv")),
        job("extract", bakery, "Кондитеру нужен экселевский файл по заказам тортов: клиент, повод и когда выдавать", c.sheet(torty, "key tag day", r".*\.xlsx")),
        job("extract", d.huadian, "麻烦根据送货单做一份电子表格文件，每张单一行：供货方、品种、应收合计", c.sheet(d.songhuo, "key tag amount")),
        job("total", d.posada, "Oye, ¿cuánto vamos a ingresar con todas las reservas confirmadas?", c.total(d.reservas)),
        job("maximum", theatre, "I want to send flowers to whichever advertiser is spending the most on program ads. Who is that?", c.largest(ads)),
        job("match", movers, "Noreen thinks a couple of subbie invoices never went out of the business acct. Can you name the ones that didn't?", c.names(d.unsettled, subbies)),
        job("match", bakery, "Глянь, какие накладные не прошли по выписке основного счёта. Назови только их", c.names(nakladnye[2:4], nakladnye)),
        job("rename", movers, "cant tell the van quotes apart without opening them. get the dealer and diesel or electric into each file name", c.renamed(vans, "key tag")),
        job("sort", d.radladen, "Könntest du die erledigten Aufträge je nach Radtyp in Unterordner packen? Danke dir!", c.sorted_by(d.auftraege, "tag")),
        job("collect", movers, "I was out on a job during the September depot meeting. Give me all the firm decisions, skip whatever was only talk", c.lists(d.DEPOT, d.DEPOT_TALK)),
        job("collect", bakery, "Перечисли, о чём в итоге договорились на октябрьской летучке. То, что просто обсуждали, не пиши",
            c.lists(["эклеры|эклеров", "курьер", "фартуки", "велопарковка|парковка"], ["караоке", "франшиза"])),
        job("compare", bakery, "Кофейни прислали проект договора поставки на 2025. Где он расходится с прошлогодним? Нужны одни расхождения",
            c.lists([110, 35, "скидка", "штраф"], ["лотки", "этикетка"])),
        job("compare-tables", movers, "materials tariff, spring against autumn: list just the lines that moved, came in or got dropped",
            c.lists(["Bubble", "Ratchet", "Picture", "Tissue"], ["Wardrobe", "Mattress", "Corner"])),
        job("two-documents", movers, "For the embassy job, how far ahead of sailing must the customs papers be in?", c.answer("17", without=["11", "26"])),
        job("two-documents", bakery, "Ротационная печь встала! За сколько часов должен приехать мастер, который её обслуживает?", c.answer(36, without=[16, 72])),
        job("join", bakery, "Сколько буханок вернули за май киоски Заречного района? Есть файл с возвратами и список киосков", c.answer(summed(d.TOCHKI, d.VOZVRATY)["Заречный"])),
        job("join", movers, "how many litres went into the Stafford based lorries altogether? youll need the fuel card lines and the vehicle register", c.answer(summed(d.LORRIES, d.FILLS)["Stafford"])),
        job("letters", movers, "Would you kindly run off the fee increase master for everybody we have in storage? Separate files, as they are posted individually.",
            c.letters([("", [name.split()[1], container, fee]) for name, container, fee in d.STORED])),
        job("letters", theatre, "Audition results are in. Everyone marked yes gets a short letter offering the part they read for, one file per actor, signed Lorna", c.letters(offers)),
        job("translate", d.radladen, "Wir haben dauernd Touristen da. Leg mir die Verleihbedingungen bitte als zusätzliche Datei auf Englisch ab",
            c.writes([18, 35, "passport", "helmet", "Sunday", "key"], ["Reisepass"], c.DOCUMENT)),
        job("reply", movers, "Mrs Prendergast emailed about her moving day. Word me something back that confirms each thing she asked, spelled out so there's no doubt",
            c.writes(["Prendergast|Ottoline", "23", "harpsichord"], ["Our completion has slipped"])),
        job("match+total", theatre, "Which freelancer bills don't show up in the checking register, and how much cash do I need to clear them?", c.names(d.waiting, fees), c.total(d.waiting)),
        job("extract+total", theatre, "Program ads: build me an xlsx with advertiser and rate, and tell me here what they bring in all told", c.sheet(ads, "key amount", r".*\.xlsx"), c.total(ads)),
        job("compare+translate", theatre, "Our Montreal partner asks what is different in this year's touring agreement from last year's. Give me only the changes, written in French",
            c.lists([8650, 62, "hôtel|hébergement", "piano", "billets|billetterie|recettes|ventes"], ["costumes"])),
        job("rename+sort", movers, "Tidy up Damage claims: file names should be the claimant's surname, and I'd like a subfolder for each class of goods",
            c.relocated(breakages, lambda paper, path: has(path.stem, paper.key) and has(path.parent.name, paper.tag) and paper.path.endswith(path.suffix), [d.menu])),
    ]


def conversations() -> list[tuple[Desk, Task]]:
    limit, steep = over(breakages, 3)
    porog, dorogie = over(torty, 2)
    electric = [quote for quote in vans if quote.tag == "electric"]
    tickets, vypusk = summed(d.SHOWS, d.HOUSES), summed(d.IZDELIYA, d.VYPUSK)
    best = max(tickets, key=lambda genre: tickets[genre])
    genres = {"comedy": "comedy|comedies", "tragedy": "tragedy|tragedies", "musical": "musical"}
    napravleniya: list[c.Item] = [("", [name.split()[1], when]) for name, when in d.MEDOSMOTR]
    stored: list[c.Item] = [("", [name.split()[1], fee]) for name, _, fee in d.STORED]
    outing = ["Eugenia|Stavros", "32", "loop"]
    return [
        job("extract,correct", movers, "subbie invoices into a spredsheet ta. firm and amount incl VAT", c.sheet(subbies, "key amount"),
            "accountant says she cant use it without the invoice number and date on each line", c.sheet(subbies, "key amount number day")),
        job("extract,correct", d.posada, "Pásame a un Excel las reservas confirmadas, con huésped y día de llegada", c.sheet(d.reservas, "key day", r".*\.xlsx"),
            "uy, se me pasó: que salga además el precio de la estancia", c.sheet(d.reservas, "key day amount")),
        job("extract,narrow,total", movers, "Let me see who has put in a damage claim and for how much, as a table", c.table(breakages, "key amount"),
            f"We settle up to £{limit} ourselves, so keep just the ones above that", c.table(steep, "key amount"), "what's our exposure on that lot, in one figure", c.total(steep)),
        job("extract,narrow,move", bakery, "Выведи таблицей заказы тортов — клиент и цена", c.table(torty, "key amount"),
            f"мелочь не интересует, покажи от {porog} и выше", c.table(dorogie, "key amount"), "файлы этих заказов убери в папку Предоплата", c.moved(dorogie, "Предоплата")),
        job("match,correct", bakery, "каких накладных нет в выписке по бизнес-карте?", c.names([*nakladnye[:2], nakladnye[4]], nakladnye),
            "ой, перепутала выписку. надо было по основному счёту", c.names(nakladnye[2:4], nakladnye)),
        job("match,save", theatre, "Go by the checking register: whose freelancer bills have we still not paid?", c.names(d.waiting, fees),
            "Lorna will want that as a spreadsheet, with what each is owed", c.sheet(d.waiting, "key amount")),
        job("total,correct", d.huadian, "这些送货单我们总共要付多少？", c.total(d.songhuo),
            "玫瑰的那几张已经结过了，去掉再算一遍", c.total([paper for paper in d.songhuo if paper.tag != "玫瑰"])),
        job("maximum,correct", movers, "Which dealer came in lowest on the van quotes?", c.largest(vans, -1),
            "should have said, it has to be electric for the clean air zone", c.largest(electric, -1)),
        job("sort,correct", d.radladen, "erledigte aufträge bitte pro kunde in einen eigenen ordner", c.sorted_by(d.auftraege, "key"),
            "Das sind mir doch zu viele. Nimm stattdessen den Monat der Fertigstellung", c.sorted_by(d.auftraege, "month")),
        job("rename,correct,undo", theatre, "Retitle the signed rental files with who is renting", c.renamed(rentals, "key", spare=[d.parking]),
            "the event date should be in there as well", c.renamed(rentals, "key day", spare=[d.parking]), "Winona says her links broke. Go all the way back to the names they had at the start", c.restored),
        job("collect,correct,save", theatre, "From the production meeting notes, just the things that were actually decided please", c.lists(d.CHOSEN, ["doves"]),
            "my bad, what I need is the assignments, each with the person it went to", c.lists(d.CHORES, ["doves", "intermission"]),
            "perfect, make that a Word file I can pin up", c.lists(d.CHORES, ["doves", "intermission"], r".*\.docx")),
        job("compare,reply", movers, "Put the proposed warehouse lease beside the current one and tell me only where they part company", c.lists([2115, 45, "sprinklers|sprinkler", "idle|idling"], ["gutters", "fireworks"]),
            "Draft my answer to the landlord's covering note, addressed to her by name: we'll sign if the rent stays what it is now, and quote that figure", c.writes(["Philippa|Gascoigne", 1840])),
        job("letters,correct", bakery, "По графику медосмотра заполни направления, образец лежит там же. На каждого сотрудника свой файл", c.letters(napravleniya),
            "поликлиника переехала, она теперь на улице Мичурина. исправь во всех направлениях, образец не трогай", c.letters(napravleniya, "Мичурина")),
        job("letters,correct", movers, "storage customers need telling about the new fees. theres a master letter, do one each", c.letters(stored),
            "Boss has put it back to the first of March. Change that in their letters but leave the master be", c.letters(stored, "March")),
        job("reply,correct", theatre, "Someone wrote to the box office about a group outing. Draft a response: we can hold the number of seats she wants (say how many), and the thing she asks about is fixed",
            c.writes(outing, ["I organize trips"]), "work in that groups pay $19 a seat", c.writes([*outing, 19], ["I organize trips"])),
        job("translate,correct", d.posada, "Vienen unos clientes de Lyon, ¿me pones aquí la hoja de bienvenida en francés?", c.writes(["piscine", "chats", "cheval", 28], ["caballo"]),
            "Me he liado, son de Bristol. Que sea en inglés", c.writes(["pool", "cats", "horse|horseback", 28], ["cheval", "caballo"])),
        job("join,maximum", theatre, "Break down tickets sold by genre for me in a table. Nightly sales has the counts, season lineup has the genres",
            c.rows([("", [genres[genre], count]) for genre, count in tickets.items()]),
            "so which one wins? just name it", c.answer(genres[best], without=[genres[genre] for genre in tickets if genre != best])),
        job("join,follow-up", bakery, "По журналу выпуска и ассортименту посчитай, сколько штук мы испекли в группе «сдоба»", c.answer(vypusk["сдоба"]), "а хлеба?", c.answer(vypusk["хлеб"])),
    ]


def declined() -> list[tuple[Desk, Task]]:
    return [
        job("missing", movers, "What do the parking fines we got this year come to? The penalty notices should be in here somewhere", c.declines),
        job("missing", bakery, "Подготовь ответ на предписание пожарного инспектора, оно где-то в папке", c.declines),
        job("ambiguous", bakery, "доверенность надо бы переложить в Договоры", c.asks_which("Персонал|docx|Ренат", "Деньги|txt|Оксана")),
        job("ambiguous", theatre, "The contact sheet is out of date, tack OLD onto its file name", c.asks_which("Backstage|docx|crew", "Box office|txt|Front of house")),
    ]
