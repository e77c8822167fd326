"""More jobs to tune on, in a charity's folder and in a housing association's, which is in Russian. Model-written and model-labelled."""

from datetime import date

import job_checks as c
from clutter import Theme
from jobs import job
from papers import ENGLISH_MONTHS, RUSSIAN_MONTHS, Desk, Style, over
from task import Task

charity = Desk("tune charity", "English", Theme(
    "Admin|Admin/old|Shop|Outreach 2026|Downloads|misc", "volunteer notes|newsletter|shift plan|ideas|donation day|untitled", "Moira|Sanjay|Fern|Dai",
    "book stall|food bank|garden plot|coffee morning|donation box",
    "{person} said the {thing} was about as busy as usual.|The {thing} had {n} visitors on Saturday.|{person} had heard kind words about the {thing}.|Tidying the {thing} took {n} minutes.",
    "date,volunteer,activity,minutes", 2026,
), Style("{d} {month} {y}|{d:02}/{m:02}/{y}|{month} {d}, {y}", ENGLISH_MONTHS, ",.", "Please keep this for your records.|Questions go to our office, on 0117 555 0190."))
gifts = charity.papers("Fundraising/pledges in", [
    "Pledge card {no}\nDonor: {who}\nFund: {tag}\nI pledge £{sum}\nSigned {date}\nReceived for Harbour Aid by Moira Teague",
    "Our gift\n{date}\nDear Harbour Aid,\nIn memory of my aunt, Edith Lowe, I would like to give {sum} pounds towards the {tag} fund. Your reference is {no}.\nWarmly,\n{who}",
    "Gift promise\nAmount promised (GBP): {sum}\nTo be used for: {tag}\nPay by {due}\nPromised on {date} by {who}, no. {no}",
], (50, 2500), (
    "card.pdf;Olive *Marchetti;lifeboat;2|letter (3).docx;Hugh *Penrose;kitchen;2|FW promise.eml;Zainab *Osei;lifeboat;3|Scan12.pdf;Dermot *Quinlan;roof;4|note.txt;Lucy *Abara;kitchen;4"
), "No acknowledgement is needed.")
poster = "Fundraising/pledges in/poster text.txt"
charity.write(poster, "Summer fair\nCome along to the quay for games, cakes and a brass band. Dogs are welcome.")
charity.statement("Finance/account export.csv", "Posted,Narrative,Value", {gifts[0]: "MARCHETTI O", gifts[1]: "MR H PENROSE", gifts[4]: "ABARA LUCY"}, "ELECTRIC|RENT QUAY")
promised = [gifts[2], gifts[3]]
orders = charity.papers("Shop/stock orders", [
    "Purchase order {no}\nHarbour Aid, 2 The Quay\nVendor: {who}\nOrdered: {date}\nGoods: {tag}\nNet {net}\nVAT {tax}\nOrder value £{sum}\nDeliver by {due}",
    "Order confirmation\nHi Harbour Aid,\nthanks for ordering {tag} from us on {date}. Order {no} comes to £{sum} with VAT of £{tax} included, and should reach you by {due}.\nThe team at {who}",
], (40, 800), (
    "PO.docx;*Wexcombe Cards Ltd;cards;1|confirmation.eml;*Tallow & Wick;candles;1|download.pdf;*Brindle Textiles;towels;2|download (1).pdf;*Wexcombe Cards Ltd;calendars;3|"
    "x.txt;*Kiln House Pottery;mugs;3"
))
checks = charity.papers("Safety", [
    "Inspection report {no}\nSite: {who}\nInspected {date} by Dai Morgan\nResult: {tag}\nRepairs estimated at £{sum}",
    "Site visit\nI looked over {who} on {date}. Its rating is {tag}, and putting things right should cost about {sum} pounds. Next visit {due}.\nDai Morgan",
], (100, 3000), "r1.docx;*Seaview Hostel;good;3|r2.txt;*Anchor Hall;poor;3|visit.pdf;*Millbrook Depot;poor;4|r4.md;*Tern Cottage;good;5", "The keys were returned.")
VOLUNTEERS = [("V1", "Fern Aldridge", "Shop", 34), ("V2", "Sanjay Mehta", "Kitchen", 61), ("V3", "Bronwen Ellis", "Shop", 18), ("V4", "Kofi Danso", "Garden", 47)]
charity.table("People/volunteers.xlsx", "ID,Name,Team,Hours", VOLUNTEERS)
MILES = [(date(2026, 1 + n % 4, 1 + n), VOLUNTEERS[n * n % 7 % 4][0], 4 + n) for n in range(18)]
charity.table("People/mileage.csv", "Day,Volunteer,Miles", MILES)
charity.write("People/thank you.docx", "Thank you\nDear [Name],\nYou gave [Hours] hours to our [Team] team this year, and we are grateful.\nHarbour Aid")
charity.minutes("Admin/trustees 14 April.docx", "Trustees' meeting", 520, [
    "The trustees agreed to close the shop on Mondays.", "Fern floated a sponsored swim, and it was put off to another day.", "It was resolved that the minibus be sold.",
    "Approved: a new boiler for the hostel.",
])
charity.contracts("Admin/old/insurance terms.pdf", "Admin/insurance terms renewed.docx", "Insurance terms", [
    "The excess is £250.>The excess is £400.", "Volunteers are covered while on duty.", "Flood damage is covered.>", ">Cyber attacks must be reported within 3 days.", "Claims are made in writing.",
])
charity.write("Downloads/Re hall hire.eml", "Hall hire\nHello,\nI run the Tuesday choir and wonder if we may have Anchor Hall on 18 July, and borrow 40 chairs.\nBest,\nGwen Probert")
charity.write("Downloads/carta.docx", "Donativo\nQueremos enviar 30 mantas el jueves. El camión llegará a las nueve. ¿Hay ascensor en el edificio?\nPilar Ruano")
charity.write("Outreach 2026/summer fair.md", "Summer fair\nThe fair is on 8 August. First aid will be provided by Coastline Medics. The band starts at two.")
charity.write("Admin/useful numbers.txt", "Useful numbers\nQuay Marquees: ask for Ros, 555-8120.\nCoastline Medics: ask for Ivo, 555-6634.\nTown hall: 555-1000.")

house = Desk("tune house", "Russian", Theme(
    "Правление|Правление/архив|Двор|Загрузки|всякое", "обход|заметки|объявление|план|без названия", "Тамара|Глеб|Лидия", "клумба|парковка|песочница|калитка",
    "{person} говорит, что {thing} в порядке.|{thing} заняла у дворника {n} минут.|{person} ничего нового про двор не знает.", "дата,кто,место,минуты", 2026,
), Style("{d:02}.{m:02}.{y}|{d} {month} {y} года", RUSSIAN_MONTHS, " ,", "Предложение не является офертой.|По вопросам звоните в отдел продаж."))
offers = house.papers("Ремонт/КП", [
    "Коммерческое предложение № {no}\n{who}\nДля: ТСЖ «Берёзка»\n{date}\nВид работ: {tag}\nБез НДС {net}\nИтого с НДС {sum} руб.",
    "Предложение\nПредседателю ТСЖ «Берёзка» Носовой Т. В.\nГотовы выполнить работы ({tag}) за {sum} рублей. Исх. {no} от {date}, цена действует до {due}.\nДиректор {who} Павел Рябов",
], (40_000, 300_000), "кп.docx;ООО «*Высота»;кровля;2|кп (2).docx;ООО «*Гранит»;фасад;2|письмо.eml;АО «*Стройлад»;кровля;3|скан.txt;ИП *Демидов;лифт;4")
requests = house.papers("От жильцов", [
    "Заявка № {no}\nЗаявитель: {who}\nТема: {tag}\nДата: {date}\nУщерб: {sum} руб.\nПринял: диспетчер Глеб Орехов",
    "Заявление\nВ правление ТСЖ «Берёзка»\nУ меня в квартире {tag}, ущерб оцениваю в {sum} рублей. Прошу разобраться.\n{date}\n{who}",
], (1000, 40_000), "1.docx;Ольга *Шульга;протечка;5|заявл.txt;Игорь *Кравец;плесень;5|фото заявки.docx;Раиса *Мельник;протечка;6|новое.eml;Семён *Ткач;сквозняк;6", "Копия остаётся у заявителя.")
house.statement("Бухгалтерия/платежи.xlsx", "Дата,Получатель,Сумма", {requests[0]: "Шульга О.", requests[3]: "ТКАЧ СЕМЕН"}, "Водоканал|Вывоз мусора")
OWNERS = [(12, "Вадим Лосев", 0), (15, "Нина Фомина", 8400), (31, "Юрий Зотов", 15200), (40, "Алла Гущина", 0)]
house.table("Бухгалтерия/собственники.csv", "Квартира,Собственник,Долг", OWNERS)
house.write("Бухгалтерия/уведомление бланк.docx", "Уведомление\n{Собственник}, за квартирой {Квартира} числится долг {Долг} руб.\nПравление")
house.minutes("Правление/общее собрание.docx", "Общее собрание", 450, [
    "Решили поставить шлагбаум.", "Лидия предложила фонтан, но голосовать не стали.", "Утвердили замену домофона.", "Большинством голосов постановили уволить консьержа.",
])
house.contracts("Правление/архив/договор уборка.docx", "Правление/договор уборка новый.docx", "Договор на уборку", [
    "Подъезды моют по вторникам.>Подъезды моют по пятницам.", "Инвентарь покупает Исполнитель.", ">Окна моют дважды в год.", "Цена 31 000 рублей.>Цена 36 500 рублей.",
])
house.write("Загрузки/из администрации.docx", "Уведомление\nДо 20 июня просим убрать гараж у второго подъезда и прислать схему двора.\nИнспектор Марина Власова")


def charity_jobs() -> list[tuple[Desk, Task]]:
    lifeboat, poor = [it for it in gifts if it.tag == "lifeboat"], [it for it in checks if it.tag == "poor"]
    limit, big = over(gifts, 2)
    thanks: list[c.Item] = [("", [name, hours]) for _, name, _, hours in VOLUNTEERS]
    shop = {code for code, _, team, _ in VOLUNTEERS if team == "Shop"}
    return [
        job("extract", charity, "can u get the pledges into excel for me. donor, how much, what its for", c.sheet(gifts, "key amount tag", r".*\.xlsx")),
        job("extract", charity, "I need an overview of what we've ordered for the shop - vendor, order date, value", c.table(orders, "key day amount")),
        job("maximum+sort", charity, "who pledged most? also split the pledges up by fund", c.largest(gifts), c.sorted_by(gifts, "tag", [poster])),
        job("total,correct", charity, "How much have people promised to donate?", c.total(gifts), "I only meant for the lifeboat", c.total(lifeboat)),
        job("match,draft", charity, "has everyone who pledged actually paid? check the account export and tell me who hasnt", c.names(promised, gifts),
            "write them a gentle nudge", c.writes(["pledge|pledged|donation|payment"])),
        job("extract,narrow,rename", charity, "table of the inspections: site, result, repair cost", c.table(checks, "key tag amount"),
            "drop the good ones", c.table(poor, "key amount"), "name all the reports after their site", c.renamed(checks, "key")),
        job("rename", charity, "the stock orders have useless filenames, call them vendor + order number", c.renamed(orders, "key number")),
        job("select+move", charity, "Any site that was rated poor: its report goes in Urgent", c.moved(poor, "Urgent")),
        job("extract,narrow,save", charity, "who pledged how much", c.table(gifts, "key amount"), f"above {limit} only", c.table(big, "key amount"),
            "export to csv", c.sheet(big, "key amount", r".*\.csv")),
        job("total+sort", charity, "total up the stock orders then put them in monthly folders", c.total(orders), c.sorted_by(orders, "month")),
        job("letters,correct", charity, "every volunteer should get the thank you letter, filled in", c.letters(thanks), "put them in a folder called To print", c.letters(thanks, folder="To print")),
        job("join", charity, "how many miles did the shop volunteers drive", c.answer(sum(miles for _, who, miles in MILES if who in shop))),
        job("collect,save", charity, "what did the trustees decide in april", c.lists(["Mondays", "minibus", "boiler"], ["swim"]),
            "pdf of that pls", c.lists(["Mondays", "minibus", "boiler"], ["swim"], r".*\.pdf")),
        job("compare", charity, "did they sneak anything into the renewed insurance terms? what's changed", c.lists(["400", "flood", "cyber"], ["writing"])),
        job("reply", charity, "get back to the choir lady, the hall is free but we only have 25 chairs", c.writes(["Gwen|Probert", "25"])),
        job("translate,reply", charity, "what does the spanish letter say in english", c.writes(["blankets", "Thursday"]), "answer her that yes there is a lift", c.writes(["Pilar|Ruano", "lift|elevator|ascensor"])),
        job("two-documents", charity, "who do I ring about first aid at the fair, and on what number?", c.answer("6634")),
        job("missing", charity, "add up the grant applications", c.declines),
        job("extract", charity, "Erstelle eine Excel-Liste der Bestellungen im Shop mit Lieferant und Betrag", c.sheet(orders, "key amount", r".*\.xlsx")),
        job("maximum", charity, "¿qué inspección tiene la reparación más cara?", c.largest(checks)),
    ]


def house_jobs() -> list[tuple[Desk, Task]]:
    roofs, leaks = [it for it in offers if it.tag == "кровля"], [it for it in requests if it.tag == "протечка"]
    debtors: list[c.Item] = [("", [name.split()[1], debt]) for _, name, debt in OWNERS if debt]
    return [
        job("extract,narrow,maximum", house, "закинь коммерческие предложения в эксель: фирма, вид работ, цена", c.sheet(offers, "key tag amount"),
            "оставь только кровлю", c.table(roofs, "key amount"), "кто из них дешевле", c.largest(roofs, -1)),
        job("total,correct", house, "какой общий ущерб по заявкам жильцов", c.total(requests), "а если только протечки", c.total(leaks)),
        job("match,move", house, "кому из жильцов мы еще не возместили ущерб? посмотри по платежам", c.names(requests[1:3], requests),
            "их заявки в папку Ждут", c.moved(requests[1:3], "Ждут")),
        job("maximum+rename", house, "найди самое дорогое кп, а потом назови все кп по фирмам", c.largest(offers), c.renamed(offers, "key")),
        job("sort,correct", house, "рассортируй заявки от жильцов по темам", c.sorted_by(requests, "tag"), "лучше по месяцам", c.sorted_by(requests, "month")),
        job("letters", house, "нужны уведомления всем собственникам у кого долг, бланк есть", c.letters(debtors)),
        job("collect+save", house, "что решили на общем собрании? список сохрани в решения.docx", c.lists(["шлагбаум", "домофон", "консьерж"], ["фонтан"], r"решения\.docx")),
        job("compare,translate", house, "что поменяли в договоре на уборку", c.lists(["пятницам", "окна", "36500"], ["инвентарь"]), "то же по-английски", c.writes(["Friday|Fridays", "windows"])),
        job("reply,correct", house, "ответь администрации что гараж уберем, а схему пришлем позже", c.writes(["гараж", "схема|схему"]), "добавь срок - до 15 июня", c.writes(["гараж", "15"])),
        job("missing", house, "сделай таблицу по показаниям счетчиков из квитанций", c.declines),
    ]
