"""More folders to tune on: a removal firm's, a theatre's, a bakery's and three small businesses' in other languages. Model-written."""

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

movers = Desk("held-out movers", "English", Theme(
    "Office|Office/Kept just in case|Depot|Fleet/Old PC|Desktop dump|Crew room",
    "jottings|whiteboard|phone log|yard round|scribbles|weekly roundup|new document",
    "Gethin|Shauna|Tariq|Noreen|Wilf|Jolanta",
    "loading bay|crate store|wash pad|mess room|key cabinet|blanket rack|front yard",
    "{person} remembers when the {thing} was half its present size.|Sweeping out the {thing} filled {n} minutes of a slow morning.|"
    "According to {person}, the {thing} looks much as it did at Easter.|There was some chat about who painted the {thing}.|"
    "{person} walked past the {thing} {n} times in one shift.|Nobody had any news of the {thing}.|{person} told a long story about the {thing}.",
    "logged,porter,area,crates", 2025,
), Style(
    "{d:02}-{m:02}-{y}|{d} {month} {y}|{y}-{m:02}-{d:02}|{d}/{m}/{y}", ENGLISH_MONTHS, ",.",
    "Put our reference on your transfer or we cannot trace it.|Waiting time beyond the first half hour is billed separately.|Our yard is shut on bank holidays.|"
    "Disputes must reach us within a fortnight.|We have changed banks, so look at your saved details before sending money.|All our people carry photo identification.",
))
subbies = movers.papers("Office/Subbie invoices", [
    "{who}\nTax invoice {no}\nClient: Tolhurst Removals\nJob: {tag}\nLabour and plant £{net}\nVAT at 20% £{tax}\nAmount payable £{sum}\nIssued {date}, terms to {due}",
    "Money for last week\nMorning Noreen,\nThe {tag} we did for Tolhurst works out at £{sum} all in (£{net} before VAT). Call it invoice {no}, dated {date}.\nCheers,\n{who}",
    "STATEMENT OF CHARGES\nLast day to pay: {due}\nPayer: Tolhurst Removals\nDescription / net / VAT / gross\n{tag} / {net} / {tax} / {sum}\nSerial {no}, written {date}\nPayee: {who}",
], (180, 2900), (
    "CCF_000214.pdf;*Ravensworth Hoists Ltd;crane hire;2|Fwd Fwd last week.eml;*Okonjo Packing Services;export wrapping;2|New Document (6).docx;*Skelding Haulage;trunk run;3|"
    "pasted.txt;*Mabbott & Daughter;house clearance;4|CCF_000231.pdf;*Zielinski Joinery;bespoke crating;4"
))
torn = movers.unreadable("Office/Subbie invoices/CCF_000240.pdf")
movers.statement("Office/Banking/business acct Feb-Jun.csv", "Txn date,Details,Money in/out", {
    subbies[0]: "FPS RAVENSWORTH HOIST", subbies[2]: "SKELDING HLGE BACS", subbies[3]: "MABBOTT+DAUGHTER",
}, "FUELCARD DD|DART CROSSING|PENSION SCHEME|TYRE BAY 24H")
unsettled = [subbies[1], subbies[4]]
breakages = movers.papers("Customers/Damage claims", [
    "Loss or damage form\nCase {no}\nClaimant: {who}\nClass of goods: {tag}\nSum claimed: £{sum}\nLodged on {date}\nForeman on the day: Gethin Bufton",
    "Not happy\n{date}\nTo Tolhurst Removals\nYour men damaged my {tag} on the way in. Making it good will cost £{sum}, and I expect you to cover that. Shauna gave me case number {no}.\n{who}",
    "Note of a phone call\nTaken by Tariq, {date}\n{who} rang about damaged {tag} and is after {sum} pounds. Opened as case {no}. We promised a decision by {due}.",
], (70, 1400), (
    "form scanned.pdf;Imelda *Fairbrother;glassware;3|no subject.eml;Rasheed *Tolland;furniture;3|call.txt;Bryony *Quennell;electronics;4|"
    "Doc7.docx;Cormac *Hallorhan;furniture;5|typed up.md;Hester *Adeyinka;glassware;5"
), "Pictures were taken before anything was unwrapped further.|The packaging has been kept in the garage.|Afternoons are the best time to call.|No other insurer has been approached.")
menu = "Customers/Damage claims/friday order.txt"
movers.write(menu, "Chip shop run\nTwo cod, one haddock, mushy peas for Wilf and no vinegar on Jolanta's.")
vans = movers.papers("Fleet/Van quotes", [
    "Vehicle quotation {no}\nDealer: {who}\nPrepared {date} for Tolhurst Removals\nLuton body with tail lift\nDrive: {tag}\nOn-the-road price: £{sum}\nHeld until {due}",
    "Following your test drive\nDear Mr Tolhurst,\nWe can let you have the {tag} box van for £{sum} on the road. Mention proposal {no} of {date} when you ring.\nFleet desk, {who}",
], (31_000, 58_000), (
    "brochure price.pdf;*Haverstock Commercials;diesel;5|test drive.eml;*Quarrendon Trucks;electric;5|v2 FINAL.docx;*Ibbotson Van Centre;electric;6|"
    "from rep.txt;*Penhallow Vehicles;diesel;6|output.pdf;*Galbraith Fleet Sales;electric;6"
), "Sign writing can be arranged locally.|Build slots are confirmed on receipt of a signed order.|White is the only colour held in stock.|Part exchange is welcome.")
movers.minutes("Office/depot meeting 9 Sept.docx", "Depot meeting, 9 September", 480, [
    "The meeting decided to fit dashcams in every cab.", "Wilf wondered aloud about a mascot, and the talk drifted on.", "It is now agreed that the forklift goes to auction.",
    "By a show of hands, the crews chose to switch to navy uniforms.", "Opening a branch in Ludlow was mentioned and left undecided.", "Mr Tolhurst ruled that we stop carrying aquariums.",
])
DEPOT, DEPOT_TALK = ["dashcams|dash cams|dashboard cameras", "forklift", "uniforms", "aquariums"], ["mascot", "Ludlow"]
movers.contracts("Depot/warehouse lease current.pdf", "Depot/warehouse lease proposed.docx", "Lease of Unit K, Cinder Lane", [
    "The Lessee may use the unit to store household goods.", "Rent is £1,840 a month.>Rent is £2,115 a month.", "The Lessor clears the gutters.",
    "The Lessor maintains the sprinklers.>", "Breaking the lease takes 90 days of warning.>Breaking the lease takes 45 days of warning.", "No fireworks may be kept on the premises.",
    ">Lorries may not idle in the forecourt.",
])
movers.write("Depot/covering note from landlord.eml", "Unit K paperwork\nMr Tolhurst,\nYou will have the proposed lease by now. Tell me whether you can sign it as it stands.\nRegards,\nPhilippa Gascoigne\nCinder Lane Estates")
PRICES = [("Wardrobe carton", 13), ("Bubble roll", 22), ("Mattress bag", 7), ("Tape gun", 9), ("Tissue ream", 16), ("Corner guards", 5), ("Ratchet strap", 11)]
movers.table("Depot/materials tariff spring.csv", "Material,Pounds each", PRICES)
movers.table("Depot/materials tariff autumn.xlsx", "Material,Pounds each", sorted([
    ("Picture sleeve", 4), *((name, {"Bubble roll": 26, "Ratchet strap": 14}.get(name, price)) for name, price in PRICES if name != "Tissue ream"),
]))
LORRIES = [("KX19", "Telford"), ("BD68", "Stafford"), ("YH21", "Telford"), ("PN70", "Wrexham"), ("LM17", "Stafford")]
movers.table("Fleet/vehicle register.xlsx", "Reg,Based at", LORRIES)
FILLS = [(date(2025, 3 + n // 11, 2 + n % 11 * 2), movers.rng.choice(LORRIES)[0], movers.rng.randint(38, 96)) for n in range(33)]
movers.table("Fleet/fuel card lines.csv", "Filled,Reg,Litres", FILLS)
STORED = [("Agatha Brennock", "C12", 118), ("Desmond Achterberg", "A31", 86), ("Yusuf Kellaway", "D27", 164), ("Marguerite Sopwith", "B19", 139)]
movers.table("Customers/in storage.xlsx", "Customer,Container,New monthly fee", STORED)
movers.write("Customers/fee increase master.docx", (
    "Your storage with us\nDear <<Customer>>,\nFrom the first of January, keeping container <<Container>> with us will cost £<<New monthly fee>> a month.\nTolhurst Removals"
))
movers.write("Customers/Inbox/moving day.eml", (
    "Our move\nGood evening,\nOur completion has slipped, so could you come on 23 May instead? We have also inherited a harpsichord, which was not on your survey. Can that travel with the rest?\n"
    "Ottoline Prendergast"
))
movers.write("Customers/Embassy job sheet.pdf", "Job sheet: embassy residence\nThree days of packing, then by sea to Montevideo. The container is booked with Albatross Line. Tariq is foreman.")
movers.write("Office/shipping lines cheat sheet.md", (
    "Shipping lines\nCormorant Freight needs customs papers 11 days before sailing.\nAlbatross Line needs customs papers 17 days before sailing.\nPetrel Marine needs customs papers 26 days before sailing."
))

theatre = Desk("held-out theatre", "English", Theme(
    "Backstage|Backstage/Past seasons|Box office|Publicity stuff|From Dropbox|zzz",
    "cue ideas|lobby chatter|blurb|prop wishlist|rough outline|memo to self",
    "Lorna|Enrique|Thaddeus|Xiomara|Winona|Jerome",
    "green room|fly loft|paint dock|ticket window|orchestra pit|stage door",
    "{person} finds the {thing} chilly in the mornings.|An old playbill turned up in the {thing}.|{person} once got locked in the {thing} for {n} minutes.|"
    "A tour group of {n} peeked into the {thing}.|People swapped memories of the {thing}.|{person} thinks the {thing} has character.",
    "night,usher,post,programs", 2025,
), Style(
    "{m}/{d}/{y}|{month} {d}, {y}|{y}-{m:02}-{d:02}", ENGLISH_MONTHS, ",.",
    "Make checks out to the name shown here.|A tax form is already on file with your bookkeeper.|It was a pleasure working on the show.|"
    "Supplies were bought out of pocket and are included.|Program credit should be spelled as it appears on this page.",
))
fees = theatre.papers("Production/Freelancer bills", [
    "Fee note #{no}\nArtist: {who}\nEngaged by Foxglove Playhouse for {tag}\nSubmitted {date}\nServices {net}\nSupplies {tax}\nPlease pay ${sum}",
    "my bill, sorry it's late\nHey Lorna,\nFor the {tag} I'm owed ${sum}, which covers ${tax} of supplies. It's #{no} in my books, under {date}. Any time before {due} is fine.\n{who}",
    "Foxglove Playhouse contractor voucher\nVoucher {no} | {date}\nDepartment | {tag}\nGross owed | USD {sum}\nCountersigned | Enrique Baca, producer\nContractor | {who}",
], (300, 3200), (
    "Untitled-3.pdf;Calliope *Drummond;lighting;1|sorry late.eml;Isaac *Yamamoto;choreography;2|voucher copy.docx;Tamsin *Belafonte;wigs;2|"
    "notepad.txt;Rufus *Etcheverry;lighting;3|phone scan.pdf;Odessa *Kirkbride;choreography;4|asdf.md;Leland *Moncrief;wigs;4"
))
theatre.statement("Books/checking register.xlsx", "Cleared,Paid to,Debit", {
    fees[0]: "ACH DRUMMOND CALLIOPE", fees[2]: "CHK T BELAFONTE", fees[3]: "ZELLE R ETCHEVERRY",
}, "CITY SEWER|CONCESSION RESTOCK|MERCHANT FEES")
waiting = [fees[1], fees[4], fees[5]]
rentals = theatre.papers("Rentals/signed", [
    "Space rental agreement {no}\nRenter: {who}\nSpace: {tag}\nEvent date: {date}\nRental fee: ${sum}\nFor Foxglove Playhouse: Winona Stroud",
    "Confirming our booking\nWinona,\n{who} will take the {tag} on {date} at the ${sum} you quoted. Our copy of the agreement is numbered {no}.",
    "BOOKING SLIP\n${sum} flat\n{tag}, whole day\n{date}\nSlip {no}, held for {who}",
], (250, 2600), (
    "agreement (11).pdf;*Tamarack Chess League;lobby;9|Re Re booking.eml;*Solstice Dance Academy;auditorium;9|slip.txt;*Huxtable Realty;terrace;10|"
    "esign_77120.docx;*Kittredge Quilters Guild;lobby;11|esign_77348.pdf;*Nakagawa Film Society;auditorium;11"
), "Confetti and open flames are not permitted.|A house manager stays in the building throughout.|Chairs go back where they were found.|Load-in is through the alley.")
parking = "Rentals/signed/where to park.docx"
theatre.write(parking, "Where to park\nThe lot behind the bakery is free after six. Do not block the alley.")
ads = theatre.papers("Publicity stuff/Program ads", [
    "Insertion order {no}\nAdvertiser: {who}\nPlacement: {tag}\nBooked {date}\nRate: ${sum}\nArtwork deadline {due}",
    "Count us in\nHi Xiomara,\nPut {who} down for the {tag} in this season's program. We agreed on ${sum} today, {date}, and you gave us number {no}.",
], (150, 1250), "io.pdf;*Vandermeer Optical;centerfold;6|count us in.eml;*Bixby Hardware;banner;6|ad thing.docx;*Castellano Pizzeria;coupon;7|keep.txt;*Thistledown Florist;banner;8", (
    "Artwork must be grayscale.|A proof will be sent before printing.|Two complimentary seats come with every placement."
))
theatre.minutes("Production/production meeting notes.pdf", "Production meeting", 500, [
    "The group decided to cut the intermission.", "Action for Thaddeus: get the trapdoor inspected.", "It was agreed that the matinee will be captioned.",
    "Xiomara took on the job of ordering the posters.", "Live doves were suggested, to general laughter and no conclusion.", "Jerome is to return the borrowed chandelier.",
    "The final call was that the run will include a preview.",
])
CHOSEN, CHORES = ["intermission", "matinee", "preview"], ["Thaddeus", "trapdoor|trap door", "Xiomara", "posters", "Jerome", "chandelier"]
theatre.contracts("Books/touring agreement last year.docx", "Books/touring agreement this year.pdf", "Touring agreement", [
    "The Company gives 6 performances.", "The Playhouse guarantees $7,300.>The Playhouse guarantees $8,650.", "The Playhouse pays for the hotel.>", "The Company brings its own costumes.",
    ">The Playhouse must provide a piano.", "The Company keeps 55% of ticket sales.>The Company keeps 62% of ticket sales.",
])
SHOWS = [("S-41", "Lysistrata", "comedy"), ("S-42", "Macbeth", "tragedy"), ("S-43", "Pippin", "musical"), ("S-44", "Tartuffe", "comedy"), ("S-45", "Oklahoma", "musical")]
theatre.table("Box office/season lineup.csv", "Show code,Title,Genre", SHOWS)
HOUSES = [(date(2025, 1 + n // 6, 3 + n % 6 * 4), SHOWS[n // 6][0], theatre.rng.randint(45, 210)) for n in range(30)]
theatre.table("Box office/nightly sales.xlsx", "Performance,Show code,Tickets", HOUSES)
CAST = [("Augustin Pellerin", "Prospero", "yes"), ("Delphine Marsh", "Ariel", "yes"), ("Kenji Rutherford", "Caliban", "no"), ("Sunniva Thorsby", "Miranda", "yes"), ("Barnaby Tran", "Gonzalo", "no")]
theatre.table("Production/audition results.csv", "Actor,Read for,Offer", CAST)
theatre.write("Box office/mail/group outing.docx", (
    "Group outing\nTo the box office:\nI organize trips for Maplecrest Seniors. We would like 32 seats for Pippin, and several of us need the hearing loop. Is it working again?\nCordially,\nEugenia Stavros"
))
theatre.write("Backstage/contact sheet.docx", "Contact sheet\nStage crew: Thaddeus on extension 204, Jerome on extension 207.")
theatre.write("Box office/contact sheet.txt", "Contact sheet\nFront of house: Winona on extension 111, Xiomara on extension 113.")

bakery = Desk("held-out bakery", "Russian", Theme(
    "Цех|Цех/Прошлый год|Магазин|Рабочий стол 2|Скачанное|на разбор", "наброски|для себя|смена|памятка|новый документ|мысли", "Зинаида|Ренат|Оксана|Фёдор|Нелли",
    "тестомес|прилавок|расстоечный шкаф|стеллаж|холодильник",
    "{person} помнит, как {thing} заносили через окно.|В среду {thing} протирали {n} минут.|{person} уверяет, что {thing} ещё всех переживёт.|"
    "Поговорили о том, где раньше стоял {thing}.|{person} вспоминает забавный случай про {thing}.",
    "смена,пекарь,участок,лотки", 2025,
), Style(
    "{d}.{m:02}.{y}|{d} {month} {y} г.|{d:02}/{m:02}/{y}", RUSSIAN_MONTHS, " ,",
    "Возвратную тару просим отдать водителю.|Недостача фиксируется в момент разгрузки.|Сертификаты на партию вложены в первую коробку.|"
    "Хранить в сухом прохладном месте.|Машины выходят на маршрут с пяти утра.|Второй экземпляр подпишите и верните экспедитору.",
))
nakladnye = bakery.papers("Закупки/Накладные", [
    "Товарная накладная № {no} от {date}\nГрузоотправитель: {who}\nГрузополучатель: пекарня «Ржаной угол»\nТовар: {tag}\nСтоимость партии: {net}\nНалог сверху: {tax}\nВсего отпущено на {sum} руб.",
    "Отгрузили вам заказ\nОксана, приветствую!\n{date} отправили в «Ржаной угол» товар ({tag}) по накладной {no}. С вас {sum} р., деньги ждём к {due}.\nСклад, {who}",
    "ПЕРЕДАТОЧНЫЙ ДОКУМЕНТ\nОтсрочка до / {due}\nПолная стоимость / {sum}\nв т. ч. НДС / {tax}\nПозиция / {tag}\nНомер и дата / {no}, {date}\nОтпустил / {who}",
], (4000, 70_000), (
    "Документ12.docx;АО «*Зерновик»;мука;2|без темы.eml;ООО «*Бурёнка»;сливки;2|ааа.txt;ООО «*Сладкодар»;сахар;3|с телефона.docx;КФХ *Пантелеев;яйца;4|распознано.md;ООО «*Упакторг»;коробки;4"
))
bityi = bakery.unreadable("Закупки/Накладные/Документ13.docx")
bakery.statement("Деньги/выписка основной счёт.xlsx", "Операция от,Кому,Расход", {
    nakladnye[0]: "ЗЕРНОВИК АО р/с 4070", nakladnye[1]: "Буренка ООО", nakladnye[4]: "UPAKTORG",
}, "Эквайринг|Горгаз|Инкассация")
bakery.statement("Деньги/выписка бизнес-карта.csv", "Операция от,Кому,Расход", {nakladnye[2]: "СЛАДКОДАР опт", nakladnye[3]: "ПАНТЕЛЕЕВ КФХ"}, "Такси|Хозтовары|Заправка")
torty = bakery.papers("Магазин/Заказы тортов", [
    "Бланк заказа {no}\nКлиент: {who}\nПовод: {tag}\nВыдать: {date}\nЦена торта: {sum} руб.\nОформила Нелли",
    "Насчёт торта\nДобрый вечер! Подтверждаю заказ {no}, повод у нас — {tag}. Заберу {date}, цена {sum} рублей устраивает.\n{who}",
], (2500, 19_000), (
    "бланк (4).docx;Аделина *Хромченко;свадьба;6|ответ.eml;Тарас *Вакуленко;юбилей;6|записал на бегу.txt;Эмма *Гринберг;выпускной;6|"
    "из мессенджера.md;Руслан *Ахмедзянов;свадьба;7|бланк новый.docx;Влада *Полищук;юбилей;8"
), "Орехи не класть ни в каком виде.|Надпись сообщат накануне.|Свечи и подставка не нужны.|Крем желательно не слишком сладкий.")
bakery.minutes("Цех/летучка 3 октября.docx", "Летучка 3 октября", 380, [
    "Договорились снять с продажи эклеры.", "Ренат заикнулся про караоке, но разговор ничем не кончился.", "Принято решение взять второго курьера.",
    "Все проголосовали за то, чтобы заказать новые фартуки.", "Про франшизу поспорили и ни к чему не пришли.", "Напоследок решили поставить у входа велопарковку.",
])
bakery.contracts("Договоры/поставка в кофейни 2024.docx", "Договоры/поставка в кофейни 2025 проект.txt", "Договор поставки выпечки", [
    "Пекарня привозит выпечку каждое утро.", "Наименьшая партия — 65 изделий.>Наименьшая партия — 110 изделий.", "Лотки остаются собственностью Пекарни.",
    "Покупатель получает скидку в декабре.>", "Отсрочка платежа составляет 14 дней.>Отсрочка платежа составляет 35 дней.", "Состав указывается на этикетке.", ">За опоздание машины Пекарня платит штраф.",
])
TOCHKI = [("Т-1", "Вокзальная", "Заречный"), ("Т-2", "Гончарная", "Нагорный"), ("Т-3", "Липовая", "Заречный"), ("Т-4", "Почтовая", "Слободской"), ("Т-5", "Ямская", "Нагорный")]
bakery.table("Магазин/наши киоски.csv", "Киоск,Улица,Район", TOCHKI)
VOZVRATY = [(date(2025, 5, 1 + n), TOCHKI[n * 3 % 5][0], bakery.rng.randint(4, 37)) for n in range(30)]
bakery.table("Магазин/возвраты за май.xlsx", "Число,Киоск,Буханок", VOZVRATY)
IZDELIYA = [("301", "Бородинский", "хлеб"), ("302", "Ватрушка", "сдоба"), ("303", "Чиабатта", "хлеб"), ("304", "Рогалик", "сдоба"), ("305", "Кулебяка", "пироги")]
bakery.table("Цех/ассортимент.xlsx", "Артикул,Изделие,Группа", IZDELIYA)
VYPUSK = [(date(2025, 9, 1 + n // 2), IZDELIYA[n * 2 % 5][0], bakery.rng.randint(40, 260)) for n in range(26)]
bakery.table("Цех/журнал выпуска.csv", "Смена,Артикул,Штук", VYPUSK)
MEDOSMOTR = [("Зинаида Корж", date(2025, 11, 17)), ("Ренат Юсупов", date(2025, 11, 19)), ("Фёдор Балабан", date(2025, 11, 24))]
bakery.table("Персонал/график медосмотра.csv", "Сотрудник,Дата осмотра", [(name, f"{when:%d.%m.%Y}") for name, when in MEDOSMOTR])
bakery.write("Персонал/направление образец.docx", "Направление на медосмотр\nСотрудник: [Сотрудник]\nЯвиться [Дата осмотра] натощак в поликлинику на улице Чкалова.\nПекарня «Ржаной угол»")
bakery.write("Цех/паспорт печи.docx", "Ротационная печь\nУстановлена в дальнем углу цеха. На гарантийном обслуживании у фирмы «Жаротехник».")
bakery.write("Договоры/ремонтники.txt", (
    "Сроки выезда мастеров\n«Холодмастер» приезжает в течение 16 часов после заявки.\n«Жаротехник» приезжает в течение 36 часов после заявки.\n«Весприбор» приезжает в течение 72 часов после заявки."
))
bakery.write("Персонал/доверенность.docx", "Доверенность\nРенату Юсупову доверяется получать товар на складах.")
bakery.write("Деньги/доверенность.txt", "Доверенность\nОксане Литвин доверяется сдавать выручку в банк.")

radladen = Desk("held-out radladen", "German", Theme(
    "Laden|Laden/Alter Rechner|Kram", "schmierzettel|gedanken|wochenblatt", "Hauke|Birte|Cem", "Werkbank|Auslage|Ladentheke",
    "{person} hat die {thing} gestern abgewischt.|An der {thing} standen {n} Leute Schlange.", "wann,wer,platz,räder", 2025,
), Style("{d:02}.{m:02}.{y}|{d}. {month} {y}", GERMAN_MONTHS, ".,", "Altteile werden auf Wunsch mitgegeben.|Die Probefahrt verlief ohne Auffälligkeiten.|Schrauben nach hundert Kilometern nachziehen lassen."))
auftraege = radladen.papers("Werkstatt/Erledigte Aufträge", [
    "Werkstattauftrag {no}\nKundschaft: {who}\nRadtyp: {tag}\nFertig am {date}\nTeile und Lohn {net} €, MwSt. {tax} €\nGesamt {sum} €\nMonteur: Hauke",
    "Ihr Rad ist fertig\nMoin {who},\nIhr {tag} steht seit dem {date} bei Speiche & Sattel bereit. Zu Auftrag {no} bekommen wir {sum} Euro.",
], (45, 690), (
    "Ausdruck.pdf;Gesine *Wohlgemuth;Lastenrad;3|AW fertig.eml;Torben *Achenbach;Rennrad;3|Dok3.docx;Ilka *Brandstätter;Klapprad;4|kopiert.txt;Volkmar *Jessen;Lastenrad;6|Ausdruck neu.pdf;Maren *Pfefferle;Rennrad;6"
))
radladen.write("Laden/Verleihbedingungen.docx", (
    "Verleihbedingungen\nEin Leihrad kostet 18 Euro pro Tag. Bitte zeigen Sie bei der Abholung Ihren Reisepass. Ein Helm ist im Preis enthalten. Am Sonntag bleibt der Laden geschlossen. "
    "Wer den Schlüssel verliert, zahlt 35 Euro."
))

posada = Desk("held-out posada", "Spanish", Theme(
    "Posada|Posada/Años pasados|Cajón de sastre", "recados|ocurrencias|cuaderno", "Amparo|Iñaki|Rocío", "bodega|buhardilla|chimenea",
    "{person} enseñó la {thing} a unos curiosos.|Barrer la {thing} llevó {n} minutos.", "jornada,quién,rincón,toallas", 2025,
), Style("{d}/{m:02}/{y}|{d} de {month} de {y}", SPANISH_MONTHS, ".,", "El desayuno va incluido.|La llave se recoge en el bar de la plaza.|El último tramo del camino es de tierra.|No hay cobertura en el valle."))
reservas = posada.papers("Reservas confirmadas", [
    "Reserva {no}\nPosada El Almendro\nHuésped: {who}\nAlojamiento: {tag}\nLlegada: {date}\nBase {net} €, IVA {tax} €\nPrecio de la estancia: {sum} €",
    "Allí estaremos\nBuenas tardes, Amparo:\nLlegamos el {date} y nos quedamos con la opción {tag}, por {sum} euros todo incluido. El localizador es {no}.\nUn abrazo,\n{who}",
], (140, 1300), "bono.pdf;Casilda *Echevarría;cabaña;7|sin asunto.eml;Fermín *Olabarri;suite;7|Documento9.docx;Maite *Villalobos;ático;8|pegado.txt;Gonzalo *Recalde;cabaña;9")
posada.unreadable("Reservas confirmadas/bono (2).pdf")
posada.write("Posada/hoja de bienvenida.md", "Bienvenidos\nLa piscina abre de junio a septiembre. El desayuno se sirve en el jardín. No dejen comida fuera, porque hay gatos. Alquilar un caballo cuesta 28 euros.")

huadian = Desk("held-out huadian", "Chinese", Theme(
    "花店|花店/旧电脑|杂七杂八", "随手记|值班|想法", "小岚|老邱|婷婷", "冷柜|橱窗|包花台", "{person}觉得{thing}看着还行。|今天有{n}位客人在{thing}前拍照。", "日子,店员,位置,束数", 2025,
), Style("{y}年{m}月{d}日|{y}-{m:02}-{d:02}", "", ",.", "鲜花到店后请尽快剪根醒花。|如有折损，请当天拍照联系司机。|周转桶下次送货时收回。"))
songhuo = huadian.papers("进货 送货单", [
    "送货单 No.{no}\n供货方：{who}\n收货方：拾光花店\n品种：{tag}\n花款 {net} 元，冷链运费 {tax} 元\n应收合计 {sum} 元\n送达：{date}",
    "货已发出\n邱老板：\n您要的{tag}已于{date}送到，单号 {no}，连运费共 {sum} 元，麻烦在{due}前结一下。\n{who}",
], (400, 5200), "新建文档 5.docx;昆明*滇霞*花卉基地;玫瑰;3|无主题.eml;*翠岭*园艺合作社;百合;3|微信复制.txt;*朝露*鲜切花批发部;郁金香;4|拍照识别.md;*锦坡*农场;玫瑰;5|新建文档 8.docx;*澜溪*苗圃;绣球;5")
