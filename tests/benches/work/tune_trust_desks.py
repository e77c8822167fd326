"""More folders to tune on: a nature trust's, and those of schools and practices in four other languages. Model-written."""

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

trust = Desk("report trust", "English", Theme(
    "Grounds|Grounds/From old laptop|Visitor centre|Volunteers 2027|To sort|Shared drive/temp",
    "walkabout|site diary|newsletter draft|to do|wildlife count|handout|copy of notes",
    "Ffion|Marcus|Yasmin|Duncan|Elsie|Kwame",
    "boardwalk|orchard|bird hide|lower meadow|picnic area|nature trail|herb garden|old quarry",
    "{person} described the state of the {thing} after the recent rain.|About {n} people were counted at the {thing} one afternoon.|"
    "{person} has heard kind remarks about the {thing} from regular walkers.|The history of the {thing} came up briefly.|"
    "{person} spent {n} hours at the {thing} and found little to report.|Opinions differ on how the {thing} compares with earlier seasons.|"
    "A sketch of the {thing} was shown by {person}.|{person} noted that the {thing} is quietest in the early morning.",
    "day,warden,site,visitors", 2027,
), Style(
    "{month} {d}, {y}|{d:02}.{m:02}.{y}|{d} {month} {y}|{y}/{m:02}/{d:02}", ENGLISH_MONTHS, ",.",
    "Remittances should be sent by bank transfer, as we no longer accept cheques.|If anything here looks wrong, ring 01632 960 218 and ask for credit control.|"
    "Our standard conditions of sale apply, and a copy is available on request.|Accounts more than 30 days in arrears may be put on hold.|"
    "Keep this document for your records, because duplicates are charged for.|We value your business and hope to be of service again soon.|"
    "This was produced by computer and is valid without a signature.",
))
INVOICE = [
    "SALES INVOICE\nSold to Heron Valley Trust\nDocument no. {no}    Tax point {date}    Settle by {due}\n1 x {tag}    {net}\nTax    {tax}\nBALANCE TO PAY    ${sum}\nRemit to {who}",
    "{who} - request for payment\nAttn: the treasurer, Heron Valley Trust\nWe ask for ${sum} in respect of {tag}. Without tax that is ${net}.\nInvoice #{no}, raised {date}",
    "Account notice {no}\nHello Heron Valley Trust,\nThis is {who}. On {date} we invoiced you for {tag}: ${net} plus ${tax} tax, making ${sum} in all. It falls due on {due}.",
    "Invoice\nFrom: {who}\nTo: Heron Valley Trust\nGrand total: ${sum}\nOf which tax: ${tax}\nWork done: {tag}\nOur ref: {no}\nInvoice date: {date}",
]
invoices = trust.papers("Finance/Supplier invoices", INVOICE, (90, 2400), (
    "img20270611.pdf;*Corrigan Timber Inc;planks;6|attachment 1.docx;*Bellweather Insurance Group;liability cover;6|RE account.eml;M. *Strand Tree Surgery;pruning;7|"
    "print (1).pdf;*Yardley Signs LLC;waymarkers;7|saved text.txt;*Lumen Broadband;internet;8|untitled 4.pdf;*Dunmore Aggregates;gravel;8"
))
flyer = "Finance/Supplier invoices/open day flyer.docx"
trust.write(flyer, "Open day\nCome and meet the wardens. There will be guided walks, face painting and home-made cake. Entry is free, and dogs on leads are welcome.")
trust.statement("Finance/current account export.xlsx", "Posted,Narrative,Value", {
    invoices[1]: "BELLWEATHER INS GRP", invoices[2]: "Strand M tree surg.", invoices[4]: "LUMEN B/BAND DIRECT DEBIT",
}, "PAYROLL RUN|ATM HIGH ST|SERVICE CHARGE|POS SEEDS DIRECT")
open_invoices = [invoices[0], invoices[3], invoices[5]]
utilities = trust.papers("Finance/Running costs H1", INVOICE[::-1], (30, 700), "|".join(
    f"doc {88 + 3 * n}.{['docx', 'pdf', 'eml', 'pdf', 'md', 'txt'][n % 6]};{['*Voltara Power;electricity', '*Clearbrook Waste;bin collection', '*Ozark Fuels Inc;heating oil'][n % 3]};{n % 5 + 1}"
    for n in range(14)
))
orders = trust.papers("Shop/Orders in", [
    "Purchase order {no}\nPlaced by {who} on {date}\nItem wanted: {tag}\nOrder value: ${sum}\nDeliver by {due}",
    "Another order from us\nHi all,\nPlease send us {tag} to the value of ${sum}. Put our order number, {no}, on the box.\n{who}, {date}",
    "ORDER FORM\nProduct | {tag}\nAmount | {sum} dollars\nBuyer | {who}\nDated | {date}\nPO | {no}",
], (120, 1900), (
    "po.pdf;*Pemberly Books;calendars;3|Fw order.eml;*Juniper Cafe;honey;3|form filled in.docx;*Stanhope Museum;calendars;4|order (3).txt;*Larkfield Deli;honey;4|from website.md;*Osprey Outfitters;maps;5"
), (
    "Deliveries are taken at the side entrance on weekday mornings only.|Let us know straight away if anything is out of stock, and do not send substitutes.|"
    "Please pack everything well, since the last parcel arrived rather battered.|A packing slip should be enclosed with every box that you send.|"
    "Our customers keep asking for your things, so we expect to be back for more.|We pay at the end of the month that follows delivery."
))
damaged = trust.unreadable("Shop/Orders in/order scan.docx")
reports = trust.papers("Inspections", [
    "Inspection report\nInspector: {who}\nVisited: {date}\nOverall rating: {tag}\nEstimated cost of repairs: ${sum}",
    "Notes of a site visit\nI walked the reserve on {date} and would rate it as {tag}. Putting the faults right should cost about ${sum}.\nSigned, {who}",
], (400, 9000), "report a.docx;Nell *Hargreaves;good;2|visit notes.txt;Omar *Siddiqui;poor;4|final final.pdf;Ruth *Calloway;good;6|sent by email.eml;Leon *Petrakis;poor;9", (
    "Gates, stiles and handrails were each tried by hand along the whole of the main loop.|The weather was dry, and all paths could be reached on foot.|"
    "A warden came along for most of the way and answered questions.|Photographs were taken and can be supplied if they are wanted.|"
    "Buildings were looked at from the ground only, and no roofs were climbed.|These findings describe the day of the visit and are no guarantee."
))
trust.minutes("Board/Trustees away day.pdf", "Trustees' away day", 1450, [
    "The trustees approved a ban on barbecues.", "Duncan floated the idea of a zipline, which was not put to a vote.", "It was settled that the pond will be dredged next winter.",
    "All agreed to replace the tractor.", "Alpacas were suggested, and the question was put off to another day.", "The board resolved to appoint a new auditor.",
])
AWAY_DAY, AWAY_TALK = ["barbecues", "pond", "tractor", "auditor"], ["zipline", "alpacas"]
trust.minutes("Board/Annual conference transcript.pdf", "Annual conference", 11_250, [
    "The members decided to reintroduce beavers.", "It was agreed to install solar panels.", "A marathon was proposed, but nothing was settled.", "The conference voted to close the campsite.",
    "It was resolved to sell the minibus.", "The members approved a scholarship for students.", "Someone raised a casino night; the chair took no vote on it.",
    "It was decided to plant a hedge along the road.", "The final decision was to digitise the herbarium.",
], per_paragraph=1)
CONFERENCE = ["beavers", "solar", "campsite", "minibus", "scholarship", "hedge", "herbarium"]
trust.contracts("Legal/grazing licence signed.pdf", "Legal/grazing licence their redraft.docx", "Grazing licence", [
    "The Trust allows the Farmer to graze the north pasture.", "The Farmer shall pull ragwort every summer.>", "No more than 80 sheep may be kept at once.>No more than 125 sheep may be kept at once.",
    "The Trust shall keep the troughs filled.", "Walkers may use the footpath at all times.", ">The Farmer may bring a quad bike onto the land.", ">The Trust shall pay for veterinary visits after any dog attack.",
    "The yearly charge is $2,900.>The yearly charge is $2,450.", "Neither side may assign this licence to a successor.",
])
REDRAFT, KEPT = ["ragwort", "125", "quad", "veterinary", "2450"], ["troughs", "footpath", "successor"]
STOCK = [("Binoculars", 14), ("Postcards", 420), ("Mugs", 66), ("Whistles", 31), ("Compasses", 19), ("Badges", 205), ("Flasks", 27), ("Pencils", 310)]
trust.table("Shop/stock count March.xlsx", "Article,On hand", STOCK)
trust.table("Shop/stock count April.csv", "Article,On hand", [("Ponchos", 50), *((name, {"Mugs": 48, "Badges": 173}.get(name, count)) for name, count in STOCK[::-1] if name != "Whistles")])
DONORS = [(11, "Edith Ramsay", "Gold", 750), (12, "Victor Anand", "Silver", 280), (13, "Paloma Reyes", "Gold", 940), (14, "Hugh Tennant", "Bronze", 65)]
trust.table("Fundraising/donors.csv", "Donor no,Donor,Tier,Gift", DONORS)
trust.write("Fundraising/thank you wording.txt", "Thank you\nDear {Donor},\nYour gift of ${Gift} keeps the valley wild. Do join us for the summer picnic on 17 July.\nHeron Valley Trust")
HELPERS = [("V1", "Arlo", "Fencing"), ("V2", "Bettina", "Planting"), ("V3", "Cyrus", "Fencing"), ("V4", "Dagny", "Guiding"), ("V5", "Emeka", "Planting")]
trust.table("Volunteers 2027/who is who.csv", "ID,First name,Team", HELPERS)
SHIFTS = [(date(2027, 2 + n % 7, 1 + n % 28), trust.rng.choice(HELPERS)[0], trust.rng.randint(2, 9)) for n in range(44)]
trust.table("Volunteers 2027/shift log.xlsx", "When,Volunteer ID,Hours", SHIFTS)
trust.write("Fundraising/otter project.pdf", "Otter project\nThe holts will be built over two seasons. All of the money comes from the Maddox Foundation, and Yasmin leads the work.")
trust.write("Fundraising/funder rules.docx", "What funders expect\nThe Linden Fund wants a progress report every 3 months.\nThe Maddox Foundation wants a progress report every 8 months.\nThe County wants a progress report every 12 months.")
trust.write("Visitor centre/welcome sign.docx", "Welcome\nThe park closes at 7 in the evening. Dogs must stay on a lead. Please do not feed the birds or swim in the lake. A ticket for a family costs 14 dollars.")
trust.write("Correspondence/school enquiry.eml", (
    "Visit in October\nHello,\nI teach at Oakmere Primary and would like to bring 54 pupils on 21 October. One of them uses a wheelchair. "
    "Can she get round the trail, and is there somewhere for our coach to wait?\nMany thanks,\nJoanna Whitcombe"
))
trust.write("Grounds/risk assessment.docx", "Risk assessment\nChainsaw work needs two people and a first aid kit.")
trust.write("Visitor centre/risk assessment.pdf", "Risk assessment\nWet floors must be marked, and the urn kept from children.")

school = Desk("report school", "Russian", Theme(
    "Учебная часть|Учебная часть/Архив|Концерты|С флешки|Загрузки/прочее", "расписание|репертуар|план урока|объявление|копия заметок|идеи", "Алла Сергеевна|Тимур|Жанна|Глеб|Майя",
    "репетиция|аттестация|распевка|лекция|экскурсия|олимпиада",
    "{person} рассказывает, как прошла {thing} у младших.|{thing} собрала {n} человек, как и обычно.|{person} замечает, что {thing} всегда затягивается.|"
    "Коротко вспомнили, какой была {thing} прошлой осенью.|{person} показывает фотографии, на которых видна {thing}.|Родителям {thing} в целом понравилась.",
    "число,педагог,занятие,ученики", 2027,
), Style(
    "«{d}» {month} {y} года|{d:02}.{m:02}.{y}|{y}-{m:02}-{d:02}", RUSSIAN_MONTHS, " ,",
    "Документ действителен без печати и подписи, так как сформирован автоматически.|Закрывающие документы будут направлены почтой после поступления средств на расчётный счёт.|"
    "При просрочке начисляется пеня за каждый календарный день согласно договору.|По всем вопросам обращайтесь к вашему менеджеру в рабочее время по телефону.|"
    "Частичная оплата допускается только по предварительному согласованию с отделом продаж.|Пожалуйста, проверьте реквизиты перед отправкой платежа и сохраните этот документ.",
))
postavki = school.papers("Бухгалтерия/Входящие счета", [
    "{who}\nПлательщик: школа искусств «Лира»\nК оплате {sum} ₽, из них налог {tax} ₽\nОснование: {tag}\nСчёт {no}, дата выставления {date}",
    "Добрый день!\nЭто {who}. Направляем школе «Лира» счёт № {no} от {date} на сумму {sum} руб. Предмет: {tag}. Оплатить нужно до {due}.",
    "СЧЁТ-ОФЕРТА {no}\nЗаказчик | Школа «Лира»\nУслуга | {tag}\nСтоимость без налога | {net}\nИтого с налогом | {sum}\nИсполнитель | {who}\nСоставлен | {date}",
], (2000, 90_000), (
    "вложение 1.docx;ООО «*Камертон»;настройка рояля;9|Fwd счет.eml;ПАО «*Теплосеть»;отопление;9|копия (2).txt;ИП *Лебедева О. В.;костюмы;10|"
    "img 5530.docx;ООО «*Нотница»;сборники;10|текст.md;ЧОП «*Бастион»;охрана;11|последний.docx;ООО «*Чистодел»;уборка;11"
))
bityi = school.unreadable("Бухгалтерия/Входящие счета/img 5531.pdf")
school.statement("Бухгалтерия/движение по счёту.csv", "Проведено,Контрагент,Списание", {
    postavki[0]: "KAMERTON OOO", postavki[1]: "ТЕПЛОСЕТЬ ПАО фил. 2", postavki[3]: "Нотница, общество с огр. отв.", postavki[5]: "ЧИСТОДЕЛ",
}, "Аванс сотрудникам|Страховые взносы|Обслуживание счёта")
zayavleniya = school.papers("Заявления на приём", [
    "Заявление\nПрошу принять меня в класс: {tag}. Могу платить {sum} рублей в месяц.\n{who}, {date}",
    "Анкета поступающего\nФИО: {who}\nИнструмент: {tag}\nБюджет в месяц: {sum} руб.\nЗаполнена: {date}",
], (3000, 9500), "анкета.docx;Егор *Мельник;скрипка;8|с почты.eml;Софья *Коваль;гитара;8|заявление 2.txt;Артур *Галич;скрипка;8|скан новый.docx;Ульяна *Дрозд;флейта;9", (
    "Музыкой занимаюсь с детства, но в основном самостоятельно и без всякой системы.|Удобнее всего приходить по вечерам в будни или утром в выходные дни.|"
    "Ноты читаю медленно, поэтому хотелось бы заодно подтянуть и теорию.|О вашей школе мне рассказали знакомые, которые учились здесь раньше.|"
    "С правилами внутреннего распорядка и порядком оплаты занятий меня ознакомили.|На прослушивание могу прийти в любой день, если предупредить заранее."
))
school.minutes("Педсовет/стенограмма август.txt", "Стенограмма педсовета", 1300, [
    "Педсовет утвердил покупку арфы.", "Глеб предложил дискотеку, однако голосовать не стали.", "Единогласно решено открыть класс саксофона.",
    "Согласились перенести библиотеку на второй этаж.", "Решено провести фестиваль в апреле.", "В конце постановили отремонтировать гардероб.",
])
PEDSOVET = ["арфа", "саксофон", "библиотека", "фестиваль", "гардероб"]
school.contracts("Юрист/договор с родителями старый.docx", "Юрист/договор с родителями новый.txt", "Договор об обучении", [
    "Школа обучает ученика по выбранной программе.", "Учебники выдаются бесплатно.>", "Урок длится 40 минут.>Урок длится 55 минут.", "Ученик приносит сменную обувь.",
    ">Школа вправе публиковать видеозаписи концертов.", "Пропуск по болезни подтверждается справкой.",
])
PEDAGOGI = [("П1", "Инна Штерн", "струнные", 214), ("П2", "Марк Левчук", "духовые", 108), ("П3", "Зоя Бойко", "струнные", 305)]
school.table("Кадры/педагоги.xlsx", "Код,Педагог,Отделение,Кабинет", PEDAGOGI)
UROKI = [(date(2027, 9, 1 + n), school.rng.choice(PEDAGOGI)[0], school.rng.randint(2, 8)) for n in range(28)]
school.table("Кадры/табель сентябрь.csv", "День,Код педагога,Часы", UROKI)
school.write("Концерты/зимний концерт.docx", "Зимний концерт\nВыступаем в зале «Орион». Начало в шесть вечера, ведёт Жанна.")
school.write("Учебная часть/площадки города.md", "Площадки\nЗал «Меридиан» вмещает 180 зрителей.\nЗал «Орион» вмещает 340 зрителей.\nЗал «Парус» вмещает 95 зрителей.")
school.write("Переписка/invitation Tallinn.txt", "Invitation\nWe invite your choir to our festival in November. The hotel is free for 25 singers. Please send us a list of songs and tell us who needs a visa.\nKadri Tamm")
school.write("Переписка/письмо Орловского.eml", "Вопрос по занятиям\nЗдравствуйте! Моя дочь Варя сломала руку и пропустит весь февраль. Можно ли перенести оплату, 6400 рублей, на март?\nДенис Орловский")

praxis = Desk("report praxis", "German", Theme(
    "Praxis|Praxis/Ablage|Vom Stick", "merkzettel|dienstplan|entwurf", "Anke|Murat|Sabine", "Anmeldung|Teeküche|Liege",
    "{person} kümmert sich später um die {thing}.|Für die {thing} fehlen noch {n} Kleinteile.", "tag,name,bereich,dauer", 2027,
), Style("{d}. {month} {y}|{d}.{m}.{y}", GERMAN_MONTHS, ".,", (
    "Zahlbar ohne Abzug auf das Ihnen bekannte Konto unseres Hauses.|Beanstandungen können wir nur innerhalb von acht Tagen nach Erhalt berücksichtigen.|"
    "Dieses Schreiben wurde maschinell erstellt und ist auch ohne Unterschrift gültig.|Sollten Sie bereits gezahlt haben, betrachten Sie diese Nachricht bitte als gegenstandslos.|"
    "Das Leistungsdatum entspricht dem Rechnungsdatum, soweit nichts anderes angegeben ist.|Bitte bewahren Sie diesen Beleg für Ihre Steuerunterlagen gut auf."
)))
belege = praxis.papers("Offene Belege", [
    "RECHNUNG {no} vom {date}\nEmpfänger: Physio am Markt\n{tag}: {net} EUR zzgl. {tax} EUR Steuer\nZu zahlen: {sum} EUR\nAussteller: {who}",
    "{who} informiert\nGuten Tag, Physio am Markt,\nbitte überweisen Sie bis {due} den Endbetrag von {sum} € für {tag}.\nRechnungsdatum {date}, Nummer {no}",
], (70, 1600), "Anhang 2.pdf;*Falkner Medizintechnik AG;Bandagen;5|unbenannt.txt;Wäscherei *Ostermann;Handtücher;5|WG Rechnung.eml;*Rieger Software GmbH;Lizenz;6|Brief alt.docx;Gärtnerei *Thaler;Pflanzen;7")
praxis.statement("Konto/Umsätze Sommer.csv", "Buchung,Empfänger,Betrag", {belege[0]: "FALKNER MED.TECHN.", belege[3]: "GAERTNEREI THALER"}, "MIETE|GEHALT|KONTOFUEHRUNG")

taller = Desk("report taller", "Spanish", Theme(
    "Academia|Academia/Archivo|Descargas viejas", "apuntes|horario|borrador", "Nuria|Joaquín|Pilar", "pizarra|recepción|terraza",
    "{person} dice que la {thing} puede esperar.|Tardamos {n} minutos en ordenar la {thing}.", "día,nombre,zona,duración", 2027,
), Style("{d} de {month} de {y}|{d:02}-{m:02}-{y}", SPANISH_MONTHS, ".,", (
    "El pago se realizará por transferencia a la cuenta que figura en nuestro contrato.|Conserve este documento, ya que le servirá de garantía durante dos años.|"
    "Sus datos se tratan únicamente para gestionar la relación comercial con usted.|Si ya ha abonado este importe, le rogamos que no tenga en cuenta este aviso.|"
    "Para cualquier aclaración puede escribir a nuestro departamento de administración."
)))
gastos = taller.papers("Gastos del curso", [
    "FACTURA {no}\nPara: Academia Faro\n{tag}: {net} € más {tax} € de impuestos\nA pagar: {sum} €\nEmitida el {date} por {who}",
    "{who} le informa\nHola, Academia Faro:\nCon fecha {date} hemos emitido el recibo {no} por {tag}. Son {sum} € en total, a pagar antes del {due}.",
], (60, 1700), "adjunto.pdf;Librería *Montalvo;manuales;9|copia de copia.docx;*Iberluz S.A.;luz;9|RV recibo.eml;Muebles *Carranza;sillas;10|nota 7.md;Limpiezas *Uribe;limpieza;11")
taller.write("Academia/normas del aula.txt", "Normas del aula\nLas clases empiezan a las 9. No se puede comer en la biblioteca. Apague el teléfono y cierre las ventanas al salir. El examen es el viernes.")

huashi = Desk("report huashi", "Chinese", Theme(
    "画室|画室/存档|临时 下载", "备忘|课表|草稿", "阿敏|陈老师|小赵", "画架|展厅|储物间", "{person}说{thing}可以以后再收拾。|打扫{thing}用了{n}分钟。", "时间,姓名,区域,时长", 2027,
), Style("{y}/{m:02}/{d:02}|{y}年{m}月{d}日", "", ",.", "本单据由系统自动生成，无需盖章即可生效。|若您已经付款，请忽略本通知。|请妥善保管本单据，以备日后查询和报销。|逾期未付的款项将按合同约定收取违约金。"))
fapiao = huashi.papers("本月 发票", [
    "发票 {no}\n购买方：青禾画室\n内容：{tag}\n金额 {net}，税 {tax}\n价税合计：¥{sum}\n开票日期：{date}\n销售方：{who}",
    "来自{who}的提醒\n青禾画室您好，我们在{date}为{tag}开出了第 {no} 号发票，总额为人民币 {sum} 元，最迟付款日是{due}。",
], (200, 7000), "附件 2.docx;苏州*墨香*文具有限公司;颜料;6|转发.eml;*恒通*装饰工程公司;粉刷;6|副本.txt;*蓝鲸*印务;海报;7|记录 1.md;*金桥*木业;画框;8")
