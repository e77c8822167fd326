"""The folders of the jobs to tune on: a caterer's, a car workshop's in Russian, and three small ones. Model-written."""

from datetime import date

from clutter import Theme
from papers import (
    ENGLISH_MONTHS,
    GERMAN_MONTHS,
    RUSSIAN_MONTHS,
    SPANISH_MONTHS,
    Desk,
    Style,
)

caterer = Desk("tune caterer", "English", Theme(
    "Kitchen|Kitchen/Old menus|Events 2026|Staff stuff|New folder|Desktop backup/misc",
    "menu ideas|prep notes|rota|tasting|event plan|stock take|untitled",
    "Maeve|Oskar|Lena|Rahul|Bea|Connor",
    "buffet|soup menu|cold room|pastry bench|tasting evening|dessert table|salad bar",
    "{person} gave an update on the {thing}, which went much as it did last time.|There was some talk about whether the {thing} needs {n} more trays.|"
    "{person} thinks that guests like the {thing} best in the colder months.|Setting up the {thing} took {n} minutes on Saturday.|"
    "{person} asked how the {thing} had been received, and heard mixed views.|Nobody had fresh figures for the {thing} to hand.|"
    "{person} recalled that the {thing} was busier {n} weeks ago.|A few photographs of the {thing} were passed round.",
    "date,cook,station,portions", 2026,
), Style(
    "{d} {month} {y}|{y}-{m:02}-{d:02}|{month} {d}, {y}|{d:02}/{m:02}/{y}", ENGLISH_MONTHS, ",.",
    "Please quote our reference with your payment so that we can match it to your account.|Queries must be raised within 14 days of receipt.|"
    "Goods remain our property until they have been paid for in full.|Our accounts desk is open on weekdays from 9 to 5, on 0161 555 0134.|"
    "Late payments may carry interest at 4% above the base rate.|Thank you for your custom, and do tell us if your address has changed.",
))
BILL = [
    "{who}\nINVOICE {no}\nBill to: Saffron Table Catering, 8 Mill Lane\nDate: {date}\nFor: {tag}\nSubtotal £{net}\nVAT £{tax}\nTotal due £{sum}\nPay by {due}",
    "Your bill is ready\nDear Saffron Table Catering,\nYour bill for {tag}, dated {date}, comes to £{sum}, which includes £{tax} of VAT. Its number is {no}. We expect payment by {due}.\nKind regards,\n{who}",
    "Tax invoice\nCustomer: Saffron Table Catering\nAmount payable: GBP {sum} (before tax: {net})\nDue: {due}\nDescription: {tag}\nIssued on {date} by {who}, ref. {no}",
]
bills = caterer.papers("Bills to pay", BILL, (60, 900), (
    "scan 0041.pdf;*Harlow Dairy Ltd;milk and cream;3|Document (2).docx;*Northgate Energy plc;electricity;3|fwd your bill.eml;*Pennick Laundry Services;linen hire;4|"
    "inv_final.pdf;J. *Okafor & Sons;vegetables;4|bill copy.txt;*Tidewell Water;water supply;5|new one.md;*Brasko Packaging Ltd;boxes;5"
))
broken = caterer.unreadable("Bills to pay/scan 0042.pdf")
caterer.statement("Bank/statement spring.csv", "Date,Details,Amount", {
    bills[0]: "HARLOW DAIRY FPS", bills[1]: "DD NORTHGATE ENRGY", bills[3]: "OKAFOR AND SONS", bills[5]: "BRASKO PKG LTD",
}, "CARD FUELSTOP 22|WAGES|HMRC|CORNER CASH&CARRY")
unpaid = [bills[2], bills[4]]
archive = caterer.papers("Accounts/Last quarter", BILL, (40, 1500), "|".join(
    f"scan_{310 + 7 * n}.{['pdf', 'docx', 'pdf', 'txt', 'eml'][n % 5]};{['*Ferris Meats;meat', '*Quillon Gas Ltd;gas', '*Marlowe Fish Co;fish', '*Abbott Hire;glasses'][n % 4]};{n % 3 + 1}"
    for n in range(14)
))
applications = caterer.papers("Hiring/Applications", [
    "Application for the post of {tag}\n{date}\nDear Ms Doyle,\nI would like to join you as a {tag}. I am hoping for a salary of £{sum} a year.\nYours sincerely,\n{who}",
    "{who}\nPosition sought: {tag}\nSalary expected: {sum} pounds\nSent: {date}\nReferee: Mr Alan Pike, my last manager",
], (21_000, 39_000), (
    "cv.pdf;Irene *Vasquez;chef;2|my application.docx;Tobias *Lindqvist;driver;2|re job ad.eml;Amara *Nwosu;chef;3|CV final v2.docx;Peter *Galloway;waiter;3|letter.txt;Mina *Sato;driver;3"
), (
    "I have worked in busy teams for several years and keep calm when things go wrong.|I can start at short notice and do not mind early mornings or weekends.|"
    "My former employers would describe me as punctual, tidy and quick to learn.|I live nearby, and have long admired the way that you run your events.|"
    "I would be glad to come in for a trial day whenever it suits you."
))
stray = "Hiring/Applications/parking map.txt"
caterer.write(stray, "Parking\nVisitors park behind the building. Enter from Mill Lane and keep the loading bay clear. Bicycles go in the shed.")
caterer.minutes("Meetings/Spring planning meeting.docx", "Spring planning meeting", 1450, [
    "It was decided to buy a second refrigerated van.", "Oskar wondered about a karaoke night, but the matter was left open.",
    "The meeting agreed to stop serving oysters.", "We resolved to move the payroll to Fridays.", "Lena mentioned a drone for photographs; no decision was taken.",
    "The partners voted to hire an apprentice in the autumn.", "Decision: the website will be translated into Welsh.",
])
DECISIONS, UNDECIDED = ["van", "oysters", "payroll", "apprentice", "Welsh"], ["karaoke", "drone"]
caterer.contracts("Contracts/Venue agreement 2025.docx", "Contracts/Venue agreement 2026.pdf", "Venue agreement", [
    "The Owner lets the Orangery to the Caterer for private functions.", ">The Caterer shall pay a deposit of £650 before the first function.",
    "The fee is £1,200 a month, payable in advance.>The fee is £1,380 a month, payable in advance.", "The Caterer shall remove all rubbish by noon on the following day.",
    "Fireworks are permitted on the terrace until ten at night.>", "The Owner shall keep the chandeliers in good repair.",
    "Either party may end this agreement with 60 days of notice.>Either party may end this agreement with 45 days of notice.", "Disputes go first to a mediator chosen by both parties.",
])
CHANGES, SAME = ["deposit", "1380", "fireworks", "45"], ["chandeliers", "mediator", "rubbish"]
PRICES = [("Quiche", 18), ("Hummus", 9), ("Lasagne", 32), ("Trifle", 21), ("Focaccia", 7), ("Paella", 44), ("Brownies", 15)]
caterer.table("Prices/price list old.csv", "Dish,Price", PRICES)
caterer.table("Prices/price list new.xlsx", "Dish,Price", sorted([(dish, 37 if dish == "Lasagne" else price) for dish, price in PRICES if dish != "Trifle"] + [("Samosas", 12)]))
CLIENTS = [("C1", "Nadia Whitlock", "Bolton", 240), ("C2", "Gareth Pryce", "Wigan", 815), ("C3", "Sunita Rao", "Bolton", 132), ("C4", "Colm Feeney", "Stockport", 560)]
caterer.table("Clients/client list.xlsx", "Code,Name,Town,Owes", CLIENTS)
BOOKINGS = [(date(2026, 1 + n % 6, 1 + n), caterer.rng.choice(CLIENTS)[0], caterer.rng.randint(12, 140)) for n in range(26)]
caterer.table("Clients/bookings.csv", "Date,Client,Guests", BOOKINGS)
caterer.write("Clients/reminder template.docx", "Payment reminder\nDear [Name],\nOur records show that you owe £[Owes]. Please settle this by 30 June.\nSaffron Table Catering")
caterer.write("Events 2026/Ashby wedding.docx", "Ashby wedding\nThe reception will be held at Fenwick Barn on 12 September. There will be 95 guests, and the couple want a cold starter.")
caterer.write("Kitchen/venue contacts.md", "Venues\nCroft Hall is managed by Ian Mercer, and has 20 parking spaces.\nFenwick Barn is managed by Delia Thorne, and has 35 parking spaces.\nThe Boathouse is managed by Sam Oduya, and has 8 parking spaces.")
caterer.write("Post/allergy notice.txt", "Allergy notice\nOur kitchen uses milk, eggs and fish. Please tell us about any allergy 10 days before your event. Children eat for 6 pounds. The office is closed on Monday.")
caterer.write("Post/letter from Mrs Aldous.pdf", (
    "Dear Saffron Table,\nYou catered my retirement lunch on 9 May, booking 7731. The food was lovely, but the coffee never arrived, although I had paid 85 pounds for it. "
    "One of your staff also took away my blue tablecloth by mistake. I would like the money back and the cloth returned.\nYours faithfully,\nHarriet Aldous"
))
caterer.write("Events 2026/Quote Denholm.docx", "Quote for Denholm School\nSports day lunch for 120, at 900 pounds.")
caterer.write("Staff stuff/Quote Denholm.txt", "Quote for Denholm Motors\nShowroom canapes for 40, at 520 pounds.")

garage = Desk("tune garage", "Russian", Theme(
    "Цех|Цех/Старое|Склад|Новая папка|Рабочий стол/разное", "заметки|график|осмотр|список дел|черновик|остатки", "Олег|Рустам|Вера|Паша|Нина Петровна",
    "покраска|диагностика|мойка|приёмка|балансировка|полировка",
    "{person} говорит, что {thing} идёт примерно как в прошлом месяце.|{thing} в субботу заняла {n} минут.|{person} спрашивает, почему {thing} так нравится клиентам.|"
    "Немного поговорили о том, как устроена {thing} у соседей.|{person} вспоминает, что {thing} раньше шла быстрее.|Свежих цифр по теме «{thing}» ни у кого не оказалось.",
    "дата,мастер,работа,минуты", 2026,
), Style(
    "{d:02}.{m:02}.{y}|{d} {month} {y} г.", RUSSIAN_MONTHS, " ,",
    "Просим указывать номер документа в назначении платежа, иначе зачисление может задержаться.|Претензии принимаются в письменном виде в течение 10 рабочих дней.|"
    "Товар отпускается по факту прихода денег при наличии доверенности и паспорта.|Бухгалтерия работает по будням с 9 до 18 часов без перерыва на обед.|"
    "Оплата означает согласие с условиями поставки, опубликованными на нашем сайте.|Благодарим за сотрудничество и просим сообщать об изменении ваших реквизитов.",
))
scheta = garage.papers("Счета на оплату", [
    "Счёт № {no} от {date}\nПоставщик: {who}\nПокупатель: ООО «Автолад»\nНаименование: {tag}\nБез НДС: {net}\nНДС: {tax}\nВсего к оплате: {sum} руб.",
    "Напоминание об оплате\nУважаемый Автолад!\nЗа вами {sum} руб. ({tag}), в том числе НДС {tax}. Счёт {no} выставлен {date}, срок оплаты {due}\nС уважением, {who}",
], (3000, 60_000), (
    "скан 12.docx;ООО «*Ромашка»;масло;2|без имени.txt;АО «*Волгасвет»;электричество;2|письмо от поставщика.eml;ИП *Громов А. Н.;фильтры;3|"
    "Документ (3).docx;ООО «*Шинторг»;шины;3|новый.md;ООО «*Аквалайн»;вода;4"
))
lishniy = "Счета на оплату/поздравление.txt"
garage.write(lishniy, "С праздником!\nДорогие коллеги, поздравляем вас с весной и желаем здоровья, хорошего настроения и ровных дорог.")
garage.statement("Банк/выписка весна.xlsx", "Дата,Получатель,Сумма", {scheta[0]: "РОМАШКА ООО", scheta[2]: "Громов Алексей Николаевич (ИП)", scheta[4]: "АКВАЛАЙН"}, "Зарплата|УФК налог|Комиссия банка")
garage.minutes("Собрания/протокол планёрки.docx", "Протокол планёрки", 1300, [
    "Решили купить новый компрессор.", "Паша заговорил про аквариум в холле, но вопрос остался открытым.", "Постановили работать по воскресеньям.",
    "Договорились нанять электрика.", "Принято решение заменить вывеску.",
])
garage.contracts("Договоры/аренда бокса 2025.docx", "Договоры/аренда бокса 2026.docx", "Договор аренды", [
    "Арендодатель передаёт Арендатору бокс для ремонта автомобилей.", ">Арендатор обязан установить видеонаблюдение за свой счёт.",
    "Плата составляет 70 000 рублей в месяц.>Плата составляет 78 500 рублей в месяц.", "Снег с кровли убирает Арендодатель.", "Субаренда разрешена с письменного согласия.>", "Споры рассматривает арбитражный суд.",
])
DOLZHNIKI = [("Анна Ершова", "Лада", 4300), ("Борис Ткачук", "Киа", 12750), ("Дина Сафина", "Шкода", 8100)]
garage.table("Клиенты/должники.csv", "Клиент,Машина,Долг", DOLZHNIKI)
garage.write("Почта/объявление для клиентов.txt", "Объявление\nС понедельника мы открываемся в 8 утра. Замена масла стоит 900 рублей. В зале ожидания есть бесплатный кофе.")
garage.write("Почта/жалоба Зуевой.docx", "Директору сервиса\nПосле ремонта по заказу 5184 на двери моей машины осталась царапина. Прошу её устранить и вернуть 2500 рублей за мойку.\nЛариса Зуева")

verein = Desk("tune verein", "German", Theme(
    "Verein|Verein/Alt|Neuer Ordner", "notizen|training|ideen", "Jens|Heike|Uwe", "Halle|Umkleide|Kasse",
    "{person} schaut sich die {thing} nächste Woche an.|Die {thing} war {n} Tage lang geschlossen.", "datum,wer,ort,minuten", 2026,
), Style("{d:02}.{m:02}.{y}|{d}. {month} {y}", GERMAN_MONTHS, ".,", (
    "Bitte geben Sie bei der Überweisung immer die Rechnungsnummer an, damit wir die Zahlung zuordnen können.|Die Ware bleibt bis zur vollständigen Bezahlung unser Eigentum.|"
    "Bei Fragen erreichen Sie unsere Buchhaltung werktags von 8 bis 16 Uhr.|Wir bedanken uns für Ihren Auftrag und freuen uns auf die weitere Zusammenarbeit.|"
    "Es gelten unsere allgemeinen Geschäftsbedingungen, die wir Ihnen auf Wunsch gern zusenden."
)))
rechnungen = verein.papers("Rechnungen 2026", [
    "{who}\nRechnung Nr. {no}\nAn: TSV Lindau\nDatum: {date}\nLeistung: {tag}\nNetto {net} €\nMwSt. {tax} €\nGesamtbetrag {sum} €",
    "Ihre Rechnung\nLieber TSV Lindau,\nfür {tag} berechnen wir am {date} insgesamt {sum} Euro (Beleg {no}), zahlbar bis {due}.\n{who}",
], (80, 1900), "Scan 1.pdf;*Brandt Sportbedarf GmbH;Bälle;2|Dokument neu.docx;Elektro *Kessler;Lampen;3|mail.eml;*Vogel Reinigung KG;Reinigung;3|kopie.txt;Druckerei *Seidl;Plakate;4")

tienda = Desk("tune tienda", "Spanish", Theme(
    "Tienda|Tienda/Viejo|Nueva carpeta", "notas|turnos|ideas", "Lucía|Mateo|Inés", "vitrina|caja|bodega",
    "{person} revisará la {thing} la próxima semana.|La {thing} estuvo cerrada {n} días.", "fecha,quien,lugar,minutos", 2026,
), Style("{d:02}/{m:02}/{y}|{d} de {month} de {y}", SPANISH_MONTHS, ".,", (
    "Le rogamos que indique el número de factura al hacer la transferencia para poder identificar el pago.|La mercancía es de nuestra propiedad hasta su pago completo.|"
    "Atendemos sus consultas de lunes a viernes, de 9 a 14 horas.|Gracias por su confianza, y avísenos si cambian sus datos fiscales.|No se admiten devoluciones pasados 15 días desde la entrega del pedido."
)))
facturas = tienda.papers("Facturas pendientes", [
    "{who}\nFactura n.º {no}\nCliente: Flores Alba\nFecha: {date}\nConcepto: {tag}\nBase {net} €\nIVA {tax} €\nTotal {sum} €",
    "Aviso de cobro\nEstimados señores de Flores Alba:\nEl importe por {tag} asciende a {sum} euros, según la factura {no} del {date}. Vence el {due}.\n{who}",
], (50, 1400), "escaneo 3.pdf;Viveros *Ortega S.L.;rosas;1|sin título.docx;Cerámicas *Bravo;macetas;2|correo.eml;Transportes *Quiroga;reparto;2|otra.txt;Papelera *Salas;papel;3")

chaguan = Desk("tune chaguan", "Chinese", Theme(
    "店务|店务/旧文件|新建文件夹", "笔记|排班|想法", "小王|李姐|老周", "前台|库房|包间", "{person}下周去看看{thing}。|{thing}已经整理了{n}天。", "日期,人员,地点,分钟", 2026,
), Style("{y}年{m}月{d}日|{y}-{m:02}-{d:02}", "", ",.", "付款时请注明账单编号，以便我们及时核对。|如有疑问，请在工作日上午九点至下午五点联系财务部。|货款付清之前，货物所有权归本公司所有。|感谢您的支持，如地址有变请及时告知。"))
zhangdan = chaguan.papers("待付 账单", [
    "{who}\n账单编号：{no}\n客户：清风茶馆\n日期：{date}\n项目：{tag}\n税前：{net} 元\n税额：{tax} 元\n应付合计：{sum} 元",
    "付款通知\n清风茶馆：\n贵店{tag}费用共计 {sum} 元，账单 {no} 于{date}开具，请于{due}前付清。\n{who}",
], (300, 9000), "扫描 1.docx;杭州*云峰*茶业有限公司;茶叶;3|未命名.txt;*绿源*物业公司;保洁;3|邮件.eml;*景泰*瓷器厂;茶具;4|新文档.md;*顺达*快递;运输;5")

lettings = Desk("tune lettings", "English", Theme(
    "Office|Office/2025|Viewings|Keys and meters|stuff", "diary|viewing notes|to do|meter list|untitled", "Priya|Tom|Agnes|Leo", "front window|key cabinet|phone rota|signboard",
    "{person} thought the {thing} looked fine.|The {thing} took {n} minutes to sort out.|{person} had nothing new on the {thing}.", "date,agent,place,minutes", 2026,
), Style("{d} {month} {y}|{d:02}/{m:02}/{y}|{y}-{m:02}-{d:02}", ENGLISH_MONTHS, ",.", "Thank you."))
estimates = lettings.papers("Repairs/From contractors", [
    "Estimate {no}\n{who}\nFor: Kestrel Lettings\n{date}\nTrade: {tag}\nLabour and parts £{net}, tax £{tax}\nWe can do the work for £{sum}.",
    "Our price\nHello Kestrel Lettings,\nthe {tag} job would come to {sum} pounds all in. Estimate {no}, made on {date}, good until {due}.\n{who}",
], (200, 2400), (
    "img_2210.pdf;*Dunmore Roofing;roofing;2|attachment.docx;*Felix Pipes Ltd;plumbing;2|re leak.eml;*Ashgrove Heating;plumbing;3|doc1.txt;*Sparrow Electrics;wiring;4|img_2214.pdf;*Tolley & Son;roofing;4"
), "Call us with any questions.")
claims = lettings.papers("Expenses", [
    "Expense claim\nClaimed by: {who}\nDate: {date}\nCategory: {tag}\nAmount: £{sum}\nApproved by: Ruth Kestrel",
    "Claim form\nTo Ruth Kestrel\nOn {date} I spent £{sum} on {tag}. Please pay it back.\n{who}",
], (15, 480), (
    "form.docx;Priya *Anand;travel;1|form (1).docx;Tom *Beckett;postage;2|claim.txt;Agnes *Czerny;travel;2|mine.pdf;Leo *Duarte;meals;3|form (2).docx;Hana *Eklund;travel;3"
), "The receipt is attached.")
kettle = "Expenses/kettle instructions.txt"
lettings.write(kettle, "The kettle\nFill it to the line, close the lid and press the switch. Descale it once a month.")
lettings.statement("Money/paid out.xlsx", "When,To,Sum", {claims[0]: "ANAND P", claims[2]: "A CZERNY", claims[3]: "DUARTE LEO"}, "RATES|BROADBAND")
unrefunded = [claims[1], claims[4]]
TENANTS = [("Flat 1", "Rosa Imrie", 640, 0), ("Flat 2", "Dev Malhotra", 715, 715), ("Flat 3", "Carl Jessop", 590, 120), ("Flat 4", "Wendy Oakes", 805, 0)]
lettings.table("Money/tenants.xlsx", "Flat,Tenant,Rent,Arrears", TENANTS)
lettings.write("Letters/rent rise template.docx", "Your rent\nDear {Tenant},\nThe rent for {Flat} is £{Rent} a month from 1 September.\nKestrel Lettings")
lettings.write("Letters/Jessop about the boiler.txt", "Boiler\nThe boiler in Flat 3 has been off since 4 March. I bought a heater for 45 pounds and would like that back. When can somebody come?\nCarl Jessop")
lettings.write("Letters/Brief vom Eigentümer.docx", "Wohnung 4\nDer Balkon wird am Montag gestrichen. Die Kosten betragen 350 Euro. Bitte informieren Sie die Mieter.\nKlaus Wendt")
lettings.minutes("Office/team meeting June.docx", "Team meeting", 420, [
    "Tom is to order new signboards by Friday.", "Somebody brought a cake.", "Agnes will ring the insurer about the flood.", "Action: Leo to renew the gas certificates.",
])
ACTIONS = ["signboards", "insurer", "gas"]
lettings.contracts("Office/house rules.docx", "Office/house rules NEW.docx", "House rules", [
    "Bins go out on Tuesday.>Bins go out on Thursday.", "No smoking on the stairs.", ">Bicycles must be kept in the yard.", "Parties end at midnight.>", "Report leaks at once.",
])
RULES = ["Thursday", "bicycles", "parties"]
for shot in ("Viewings/front DUPLICATE.txt", "Viewings/hall duplicate.txt"):
    lettings.write(shot, f"Viewing\nA second copy of {shot}.")

studio = Desk("tune studio", "Russian", Theme(
    "Студия|Студия/Прошлый год|Фото и прочее|разобрать", "заметки|расписание|покупки|черновик", "Инна|Марк|Зоя", "витрина|кладовка|раздевалка",
    "{person} считает, что {thing} выглядит неплохо.|{thing} отняла {n} минут.", "дата,кто,место,минуты", 2026,
), Style("{d:02}.{m:02}.{y}|{d} {month} {y} г.", RUSSIAN_MONTHS, " ,", "Спасибо."))
ankety = studio.papers("Анкеты", [
    "Анкета\nРебёнок: {who}\nКружок: {tag}\nЗаполнено {date}",
    "Заявление\nДиректору студии Лапиной И. П.\nПрошу записать моего ребёнка на занятия ({tag}). Ребёнка зовут {who}.\n{date}",
], (1, 2), (
    "скан.docx;Миша *Громыко;живопись;8|скан (2).docx;Аня *Седых;лепка;8|от родителей.eml;Лев *Черных;живопись;9|новая.txt;Ева *Бойко;шахматы;9"
), "С правилами студии ознакомлены.")
akty = studio.papers("Подрядчики", [
    "Акт № {no} от {date}\nИсполнитель: {who}\nЗаказчик: студия «Радуга»\nРаботы: {tag}\nИтого: {sum} руб., в том числе НДС {tax}",
    "Акт приёмки работ\nСтудия «Радуга» приняла, а {who} сдало работы ({tag}) на {sum} рублей. Документ {no} составлен {date}",
], (2000, 30_000), (
    "док1.docx;ООО «*Светлячок»;лампы;3|док2.docx;ООО «*Маляр»;покраска;4|вложение.eml;ООО «*Замок»;двери;4|копия.txt;ООО «*Чистюля»;уборка;5"
), "Стороны претензий не имеют.")
studio.statement("Деньги/выписка.csv", "Дата,Кому,Сумма", {akty[0]: "СВЕТЛЯЧОК ООО", akty[3]: "ЧИСТЮЛЯ"}, "Аренда|Связь")
dolgi = [akty[1], akty[2]]
PRAJS = [("Живопись", 900), ("Лепка", 750), ("Шахматы", 680)]
studio.write("Студия/прайс-лист.docx", "\n".join(["Цены за занятие", *(f"{name} — {price} руб." for name, price in PRAJS)]))
PEDAGOGI = [("П1", "Орлова", "Синий зал"), ("П2", "Белкин", "Мансарда"), ("П3", "Юдина", "Веранда")]
studio.table("Студия/педагоги.csv", "Код,Фамилия,Зал", PEDAGOGI)
ZANYATIYA = [(date(2026, 9, 1 + n), PEDAGOGI[n * n % 5 % 3 if n % 4 else 2][0], 1 + n % 3) for n in range(14)]
studio.table("Студия/занятия.xlsx", "Дата,Педагог,Часы", ZANYATIYA)
CHASY = {name: sum(hours for _, who, hours in ZANYATIYA if who == code) for code, name, _ in PEDAGOGI}
studio.write("Студия/план выставки.docx", "План выставки\nЗа выставку отвечает Зоя Крамер. Работы сдать до 12 мая. В прошлый раз гостям понравился чай. Рамы заказать не позже 19 мая. Афиши должны висеть к 26 мая.")
studio.write("разобрать/контакты.txt", "Контакты\nИнна Лапина: 555-2090.\nЗоя Крамер: 555-4417.\nМарк Ильин: 555-7731.")
studio.contracts("Студия/Прошлый год/правила.docx", "Студия/правила 2026.docx", "Правила", [
    "Взнос составляет 1200 рублей.>Взнос составляет 1500 рублей.", "Фото делаются с согласия родителей.", ">Нужна сменная обувь.",
])
studio.write("разобрать/письмо Мироновой.txt", "Здравствуйте\nСын болел и пропустил три занятия в октябре. Прошу вернуть 2700 рублей.\nЕлена Миронова")
