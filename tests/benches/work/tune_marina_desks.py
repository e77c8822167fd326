"""More folders to tune on: a marina's, a vet's, a publisher's and others. Model-written."""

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
from values import Value

vets = Desk("unseen vets", "English", Theme(
    "Reception|Reception/Off the USB stick|Practice manager|Nurses|Clinical/Bits and bobs|Downloads (old)",
    "handover|day book|sticky notes|cpd scribbles|noticeboard|untitled|things to ask",
    "Morag|Priyesh|Catrin|Dougal|Beatrix|Olu",
    "prep room|cat ward|dispensary|waiting area|kennel block|staff kitchen|isolation bay|dental suite",
    "{person} said the {thing} had been busier than usual since half term.|A work experience student spent {n} days in the {thing} and enjoyed it.|"
    "{person} asked how old the {thing} is, and nobody was sure.|Two clients have remarked on the paint in the {thing}.|"
    "In {person}'s last practice the {thing} was upstairs.|The {thing} gets the sun for about {n} minutes after lunch.|"
    "{person} recalled the day a spaniel got loose in the {thing}.|It is {n} steps from the back door to the {thing}, by {person}'s count.|"
    "{person} had nothing new to say about the {thing}.|Photographs of the {thing} from the early days were passed round.|"
    "{person} finds the {thing} noisier on wet days.|The inspector looked into the {thing} for {n} minutes last year.",
    "entered,initials,room,wipes used", 2026,
), Style(
    "{d} {month} {y}|{d:02}/{m:02}/{y}|{d}.{m}.{y}|{y}-{m:02}-{d:02}", ENGLISH_MONTHS, ",.",
    "Cold chain items cannot be taken back once signed for.|Title stays with the seller until the goods are paid for.|Batch details are printed on the delivery note.|"
    "Orders placed by four o'clock normally travel overnight.|Shortages should be reported on the day of delivery.|Registered in England and Wales.",
))
ledger = vets.papers("Practice manager/Purchase ledger Q2", [
    ("SALES INVOICE\nDeliver to: Larchfield Veterinary Surgery, 4 Mill Race\nYour account LAR004   Our document {no}   Tax point {date}\n1 lot   {tag}   {net}\n"
     "Carriage   0.00\nVAT   {tax}\nInvoice total GBP {sum}\nSettle by {due} to {who}"),
    "Your invoice from {who} is ready\nHello Larchfield Vets,\nInvoice {no} was raised on {date} for {tag}. The balance is £{sum}, of which £{tax} is VAT. We look forward to having it by {due}.\nAccounts team",
    "{who}\nSupplying the veterinary profession\nAttn Catrin Pugh, Larchfield Veterinary Surgery\nTO PAY: £{sum} (by {due})\nMade up of {tag} £{net} and VAT £{tax}\nInv. {no} / {date}",
], (90, 2400), (
    "SKM_C2580417.pdf;*Dunmorrow Animal Health;vaccines;4|invoice ready.eml;*Pellucid Imaging Ltd;x-ray plates;4|catrin pls pay.docx;*Wrayburn Gases;oxygen cylinders;5|"
    "download (3).pdf;*Ashgrove Pet Cremations;collections;5|from portal.txt;*Kestrelite Surgical;suture packs;6|SKM_C2580622.pdf;*Tuckwell Feeds;renal diet;6|"
    "FW_ overdue maybe.eml;*Nethercott Laundry;bedding washes;6"
))
vets.write("Practice manager/Purchase ledger Q2/how to use the scanner.txt", "Using the scanner\nFace up, staples out, press the green button. If it jams, open the side flap and fetch Olu.")
vets.statement("Practice manager/Bank/barclays to end July.csv", "Posted,Narrative,Value", {
    ledger[0]: "BP DUNMORROW ANIMAL HLTH", ledger[1]: "PELLUCID IMAG LTD", ledger[3]: "ASHGROVE PET CREM", ledger[5]: "TUCKWELL FEEDS 0092",
}, "BUSINESS RATES|CARD TERMINAL RENT|SEVERN WATER|WINDOW CLEANER")
outstanding = [ledger[2], ledger[4], ledger[6]]
newcomers = vets.papers("Reception/New client forms", [
    "Register your pet with Larchfield\nOwner's full name ..... {who}\nSpecies ..... {tag}\nDeposit taken ..... £{sum}\nDate registered ..... {date}\nOffice use: client {no}, checked by Beatrix",
    "Website registration {no}\nA visitor registered through the website on {date}.\nname = {who}\nspecies = {tag}\ndeposit = {sum} GBP\nnewsletter = no",
    "Walk-in, ran out of forms\n{who} came to the desk and registered a {tag} on {date}. Left a deposit of £{sum}. I made it client {no} on the system.\nBeatrix",
], (20, 95), (
    "front desk 1.pdf;Rosalind *Ferrabee;rabbit;2|web form.eml;Idris *Manktelow;ferret;2|walk in.txt;Philomena *Oyelaran;tortoise;3|"
    "front desk 2.docx;Hamish *Verrinder;rabbit;3|web form (1).eml;Saoirse *Duckett;tortoise;4|back of envelope.md;Anton *Lisowski;ferret;5"
), "The animal is not insured at present.|Text messages are preferred to calls.|No earlier records are available.|Heard of the surgery from a neighbour.")
locums = vets.papers("Locum timesheets", [
    "Locum timesheet\nLocum: {who} MRCVS\nCover given: {tag}\nWeek ending: {date}\nClaimed for the week: £{sum}\nAuthorised: Morag Innes\nSheet {no}",
    "Hours for last week\nHi Catrin,\nI covered {tag} for you in the week to {date}, which makes £{sum} at the usual rate. Sheet number is {no} if you need it.\nThanks, {who}",
], (700, 2600), (
    "ts signed.pdf;Henrike *Vosloo;nights;3|hours.eml;Callum *Threlfall;surgery;3|timesheet blank FILLED.docx;Anjali *Raghunath;consults;4|wk 19.txt;Piers *Goodhew;nights;5|ts signed 2.pdf;Noor *Bashandy;consults;5"
), "All clinical notes were written up before leaving.|No accommodation was needed.|The door fob has been handed back.|Indemnity cover is held personally.")
vets.minutes("Practice manager/Partners meeting May - full notes.docx", "Partners' meeting, May", 2300, [
    "After some back and forth the partners agreed to buy an ultrasound scanner.", "Dougal floated the idea of a hydrotherapy pool, but it was not taken any further.",
    "It was resolved that Saturday clinics will finish at noon.", "The partners voted to take on an apprentice.", "Whether to offer acupuncture was argued both ways and left open.",
    "Everyone was in favour of resurfacing the car park, so that goes ahead.", "Priyesh mentioned that another practice has a podcast.", "The decision on cheques is that we will no longer take them.",
    "Last of all, the partners approved the purchase of a generator.",
])
PARTNERS: list[Value] = ["ultrasound", "Saturday", "apprentice", "car park|parking", "cheques|checks", "generator"]
PARTNERS_TALK: list[Value] = ["hydrotherapy", "acupuncture", "podcast"]
for year, extension, hours, spend, extra in (
    (2024, "pdf", 72, 650, "The Laboratory supplies sample tubes free of charge."),
    (2025, "docx", 48, 650, "The Laboratory supplies sample tubes free of charge."),
    (2026, "docx", 48, 785, "Samples sent at the weekend carry a surcharge."),
):
    vets.write(f"Clinical/Lab contract/Medlock lab {year}.{extension}", (
        "Laboratory services agreement\n1. Medlock Diagnostics tests the samples that Larchfield Veterinary Surgery sends it.\n2. A courier calls once every working day.\n"
        f"3. Routine results are returned within {hours} hours.\n4. Slides are archived for the life of the patient.\n5. The Practice spends at least £{spend} a month.\n6. {extra}\n"
        "7. Each side keeps the other's records confidential.\n8. Disagreements go first to mediation."
    ))
BOOSTERS = [
    ("Winifred Cattermole", "Biscuit", "no"), ("Jasper Okereke", "Mungo", "yes"), ("Leonie Stainforth", "Pickle", "no"),
    ("Tobias Wrenn", "Clover", "no"), ("Farida Haslam", "Ziggy", "yes"), ("Emrys Pockett", "Nutmeg", "no"),
]
vets.table("Reception/boosters due.xlsx", "Owner,Pet,Booked in", BOOSTERS)
vets.write("Reception/booster letter WORDING.docx", "Time for a booster\nDear [Owner],\nOur records show that [Pet] is due a yearly booster. Do ring the desk and we will find you a slot.\nLarchfield Veterinary Surgery")
vets.write("Nurses/going home after an operation.docx", (
    "Going home after an operation\nYour dog may be sleepy tonight. Offer fresh water and a small meal of chicken and rice.\nKeep him away from the stairs, and do not give him a bath for 12 days.\n"
    "If the wound swells or bleeds, telephone us at once. A check-up outside normal hours costs £47."
))
vets.write("Reception/Emails saved/about my bill.eml", (
    "About my bill\nDear Larchfield,\nI brought my cat Marmaduke in last week and on getting home I see that I was charged twice for his blood test, so £64 too much. "
    "I am a pensioner and do notice these things. I also left my umbrella in your porch.\nYours,\nCuthbert Ainscough"
))
STAFF = [("V1", "Morag Innes", "Larchfield"), ("V2", "Priyesh Dattani", "Overton"), ("V3", "Dougal Rennie", "Larchfield"), ("V4", "Sian Mostyn", "Brackley"), ("V5", "Olu Fashola", "Overton")]
vets.table("Practice manager/vets and branches.csv", "Vet ID,Vet,Branch", STAFF)
CONSULTS = [(date(2026, 6, 1 + n * 3 // 4), STAFF[n * 2 % 5][0], vets.rng.randint(9, 31)) for n in range(36)]
vets.table("Clinical/consult counts June.xlsx", "Day,Vet ID,Consults", CONSULTS)

marina = Desk("unseen marina", "English", Theme(
    "Harbor office|Harbor office/Hank's computer|Service dept|Ship store|MISC do not delete|Photos and such",
    "radio log|dock walk|scratch pad|weather gripes|bulletin|note to self",
    "Hank|Marisol|Dewey|Lucinda|Tevita|Bram",
    "bait shed|boat ramp|gangway|flagpole|picnic deck|ice machine|breakwater",
    "{person} saw a heron on the {thing} again.|The {thing} came through the last blow just fine.|{person} figures the {thing} is about {n} years old.|"
    "Some kids were hanging around the {thing} on Sunday.|{person} got a nice picture of the {thing} at sunrise.|A visitor asked {person} the way to the {thing}.|Fog hid the {thing} for {n} minutes.",
    "when,dockhand,spot,bags of ice", 2026,
), Style(
    "{month} {d}, {y}|{m:02}/{d:02}/{y}|{d} {month} {y}", ENGLISH_MONTHS, ",.",
    "Vessels are not released until the account is settled.|Workmanship is guaranteed for one season.|Old parts are held at the shop for pickup.|"
    "Outside contractors must sign in at the office.|Thanks for keeping your boat with us.",
))
billed = marina.papers("Service dept/Billed to owners", [
    "Heron Point Marina service invoice\nInvoice # {no}\nBoat owner: {who}\nWork performed: {tag}\nLabor ${net}\nMaterials ${tax}\nBALANCE ${sum}\nBilled {date}. Net due {due}.",
    "Your boat is all set\nAhoy {who},\nDewey finished the {tag}. Invoice {no}, dated {date}, comes to ${sum} with materials.\nMarisol, Heron Point Marina",
    "YARD TICKET / INVOICE {no}\n{date}\n{tag} ........ {net}\nshop supplies ........ {tax}\nowner owes ........ ${sum}\nCharge to: {who}\nMechanic: Dewey",
], (240, 3900), (
    "print job 88.pdf;Garrett *Lindqvist;bottom paint;4|all set.eml;Paloma *Desrosiers;impeller swap;4|ticket.txt;Wendell *Kaczmarek;rigging check;5|"
    "Copy of Copy of invoice.docx;Imani *Sturgis;gelcoat repair;5|all set 2.eml;Roscoe *Thibodeaux;bilge pump;6|print job 97.pdf;Yuki *Brandvold;prop work;6"
))
marina.table("Harbor office/Bank/deposits thru July.xlsx", "Date,Description,Credit", sorted([
    *((date(2026, billed[n].day.month + 1, 3 + n), payer, billed[n].amount) for n, payer in (
        (0, "MOBILE DEP LINDQVIST G"), (2, "ACH W KACZMAREK"), (3, "CHECK 2210 STURGIS"), (5, "VENMO YUKI BRANDVOLD"),
    )),
    *((date(2026, 4 + n % 4, 2 + n * 3), ("STORE CARD BATCH", "RAMP FEES CASH", "FUEL CARD BATCH")[n % 3], marina.rng.randint(9000, 150_000) / 100) for n in range(9)),
]))
delinquent = [billed[1], billed[4]]
bids = marina.papers("Pier rebuild/bids received", [
    "Proposal {no}\nSubmitted by {who} on {date}\nOwner: Heron Point Marina\nScope: tear out and rebuild the north pier, decked in {tag}\nLump sum bid: ${sum}\nGood through {due}",
    "Number for your pier\nHank,\nWalked it with my foreman. In {tag} we could do the whole north pier for ${sum}. That's our estimate {no} as of {date}.\n{who}",
], (41_000, 59_000), (
    "sealed 1.pdf;*Corrigan Marine Construction;cedar;2|number for pier.eml;*Oystercatcher Dockworks;composite;2|Proposal_rev.docx;*Vukovich Pile Driving;aluminum;3|"
    "texted to Hank.txt;*Sandoval Waterfront;composite;3|sealed 2.pdf;*Ledyard & Sons;cedar;3"
), "Permits are the owner's responsibility.|Work would be done from a barge.|Debris is hauled off at no extra charge.|References are available from other yards on the bay.")
marina.contracts("Harbor office/Forms/winter storage agreement 25-26.pdf", "Harbor office/Forms/winter storage agreement 26-27 atty edits.docx", "Winter Storage Agreement", [
    "The Marina hauls, blocks and stores the Owner's vessel.", "The charge is $43 per foot.>The charge is $51 per foot.", "The Owner removes all perishables before haul-out.",
    "Shrink wrap is included in the charge.>", "Only the Marina may move the jack stands.", "The Owner carries $300,000 of liability insurance.>The Owner carries $500,000 of liability insurance.",
    "Nobody may sleep aboard a stored vessel.", ">Lithium batteries must be taken off the vessel.", "Launch dates are assigned in order of request.", "The laws of Maryland govern this agreement.",
])
SLIPS = [("101", "Second Wind", "sail"), ("102", "Reel Therapy", "power"), ("103", "Halcyon", "sail"), ("104", "Knot Working", "power"), ("105", "Lily Pad", "houseboat"), ("106", "Osprey", "sail")]
marina.table("Harbor office/slip assignments.xlsx", "Slip,Boat,Type", SLIPS)
POWER = [(date(2026, 3 + n // 6, 28), SLIPS[n % 6][0], marina.rng.randint(35, 340)) for n in range(30)]
marina.table("Harbor office/shore power readings.csv", "Read on,Slip,kWh used", POWER)
marina.write("Harbor office/Mail/visiting in August.docx", (
    "Visiting in August\nDear Harbormaster,\nMy husband and I are bringing our catamaran Wanderlust down the bay and hope to stop with you for 9 nights. She is too wide for most slips, "
    "so could we have the end of a pier? And is there a laundry on site?\nFair winds,\nConstance Abernathy"
))
marina.minutes("Harbor office/staff meeting March.docx", "Staff meeting, March", 450, [
    "We decided to start renting kayaks.", "Bram brought up a tiki bar, and it got a laugh and nothing more.", "Agreed: the gate code changes monthly from now on.", "Hank made the call to quit selling propane.",
])
marina.minutes("Harbor office/staff meeting April.pdf", "Staff meeting, April", 450, [
    "Everybody agreed that dockhands will wear whistles.", "It was decided to put a webcam on the roof.", "Lucinda wondered about a regatta, but nothing was settled.",
    "We voted to move the dumpster behind the shop.",
])
marina.write("Service dept/travel lift data plate.txt", "Travel lift\nBuilt by Ansgar Industries, serial 5521-B. Bought used from a yard up the coast. Slings were replaced last fall.")
marina.write("Service dept/who to call.docx", (
    "Factory reps\nFor anything made by Boswell Equipment, the rep is Trudy Valcourt.\nFor anything made by Ansgar Industries, the rep is Emmett Szabo.\nFor anything made by Calloway Pumps, the rep is Nadine Purcell."
))
marina.write("Harbor office/price sheet.docx", "Price sheet\nOvernight dockage is $2 a foot. Ramp use is $15 a day.")
marina.write("Ship store/price sheet.txt", "Price sheet\nA bag of ice is $4. Bloodworms are $16 a dozen.")

press = Desk("unseen press", "English", Theme(
    "Editorial|Editorial/Slush and scraps|Sales|Admin 2019 onwards|Intern handover|New folder (2)",
    "reading notes|brainstorm|back cover ideas|misc|monday list|draft draft",
    "Bronwyn|Lachlan|Mei|Stavroula|Angus|Keira",
    "poetry shelf|stockroom|front window|proof table|mail trolley|reading nook",
    "{person} found a pressed flower by the {thing}.|The {thing} still smells of the old printery.|{person} lost {n} minutes hunting for a pencil near the {thing}.|"
    "An author once fell asleep beside the {thing}.|{person} reckons the {thing} is the coolest spot in summer.|There were {n} mugs left around the {thing}.",
    "stamp,reader,corner,pages read", 2026,
), Style(
    "{d:02}/{m:02}/{y}|{d} {month} {y}|{y}.{m:02}.{d:02}", ENGLISH_MONTHS, ",.",
    "Direct deposit is preferred, to the account you have on file.|Working files are kept for a year.|Copyright passes on payment in full.|"
    "Send a remittance advice if you can.|I have some room in the diary next quarter.",
))
contributors = press.papers("Admin 2019 onwards/Contributor invoices", [
    "TAX INVOICE\n{who}, sole trader\nTo Wattlebird Press\nNo. {no} of {date}\nFor {tag}: ${net}\nExpenses: ${tax}\nTotal payable ${sum}\nTerms: by {due}",
    "All done, invoice below\nG'day Bronwyn,\nThat's the {tag} wrapped up. Invoice {no}, {date}: ${sum} including expenses.\nWarmly,\n{who}",
], (280, 3400), (
    "Inv.pdf;Marguerita *Cozzolino;indexing;2|all done.eml;Declan *Warrick;proofreading;2|for bron.docx;Thuy *Pemberton;cover art;3|"
    "typed.txt;Ansel *Gorringe;typesetting;3|Inv (1).pdf;Zoya *Mulcahy;copyediting;4"
))
press.statement("Admin 2019 onwards/bank feed.csv", "Date,Transaction,Amount", {
    contributors[1]: "OSKO D WARRICK", contributors[2]: "PAY ANYONE PEMBERTON T", contributors[4]: "OSKO ZOYA MULCAHY",
}, "AUSPOST|WEB HOSTING|STORAGE UNIT")
owed = [contributors[0], contributors[3]]
trade = press.papers("Sales/Bookshop POs", [
    "PURCHASE ORDER {no}\nBuyer: {who}\nVendor: Wattlebird Press\nRaised {date}\nAssorted backlist, {tag}\nOrder value ${sum}\nCancel if not shipped by {due}",
    "Restock please\nHi Lachlan,\nCould you send {who} another lot of the {tag} editions, to the value of ${sum}? Our PO number is {no}, dated {date}.",
    "Phoned through\n{date}, taken by Keira\nShop: {who}\nWants the usual titles in {tag}, ${sum} worth. They quoted PO {no}.",
], (180, 2200), (
    "attachment.pdf;*Inkwell & Anchor;hardback;5|restock.eml;*Paperbark Books;paperback;5|phone.txt;*Dogeared Corner;paperback;6|"
    "attachment (2).pdf;*Quillon Booksellers;audiobook;6|Re order.eml;*Marginalia Hobart;hardback;7|keira note.md;*Brolga Book Barn;paperback;7"
), "Supply is on sale or return.|Cartons go to the rear lane.|Back orders should be held, not cancelled.|No promotional posters are needed.")
press.write("Editorial/Salt Country production brief.docx", "Production brief: Salt Country\nA memoir of 312 pages with a colour section. It is being printed by Gannet Print. Mei is the editor.")
press.write("Admin 2019 onwards/printers we use.pdf", (
    "Printers we use\nFinch Offset will not print fewer than 750 copies.\nGannet Print will not print fewer than 1,250 copies.\nIbis Digital will not print fewer than 150 copies."
))
SHORTLIST = [("Odette Farquhar", "Low Tide"), ("Minh Castellan", "The Beekeeper's Ladder"), ("Rory Blaxland", "Dust Season"), ("Ngaire Tuckey", "Cold Mutton")]
press.table("Editorial/story prize shortlist.csv", "Writer,Story", SHORTLIST)
press.write("Sales/Rights/courrier de Nantes.docx", (
    "Demande de droits\nMadame, Monsieur,\nNous souhaitons publier en France votre livre sur les baleines. Nous proposons une avance de 4300 euros. "
    "Pourriez-vous aussi nous envoyer les photographies avant Noël ?\nBien cordialement,\nSolène Marchetti, Éditions du Phare"
))
press.contracts("Sales/distribution agreement signed.docx", "Sales/distribution agreement renewal.pdf", "Distribution agreement", [
    "The Distributor warehouses and ships the Publisher's titles.", "The Distributor keeps 24% of receipts.>The Distributor keeps 29% of receipts.", "A stocktake is held every winter.",
    ">The Distributor may pulp unsold copies without asking.", "Ebooks are outside this agreement.", "Receipts are passed on within 60 days.>Receipts are passed on within 95 days.", "Notices must be in writing.",
])
press.minutes("Editorial/list planning day.md", "List planning day", 600, [
    "We agreed to commission a cookbook.", "Angus mused about a line of jigsaws, which went nowhere.", "It was decided that submissions will close over January.",
    "The team settled on recycled paper for all new titles.", "Moving to Geelong came up again without any outcome.", "Bronwyn confirmed the decision to drop the printed catalogue.",
])
PLANNED: list[Value] = ["cookbook|cook book", "submissions", "recycled", "catalogue|catalog"]
TITLES = [("WB01", "Ironbark", "Tilda Roe"), ("WB02", "Night Ferry", "Omar Sayle"), ("WB03", "Ironbark Revisited", "Tilda Roe"), ("WB04", "Small Mercies", "June Akers"), ("WB05", "The Long Paddock", "Omar Sayle")]
press.table("Sales/title list.csv", "Code,Title,Author", TITLES)
SOLD = [(date(2026, 1 + n // 5, 27), TITLES[n % 5][0], press.rng.randint(25, 290)) for n in range(30)]
press.table("Sales/copies sold by month.xlsx", "Month end,Code,Copies", SOLD)

pechat = Desk("unseen pechat", "Russian", Theme(
    "Менеджеры|Менеджеры/Со старого ноута|Производство|Бухгалтеру|Всякое|Новая папка (3)", "пересменка|заметки|не забыть|черновичок|идеи|без названия", "Глеб|Тамара|Ильдар|Снежана|Аркадий",
    "резак|ламинатор|плоттер|степлер|сканер|верстак",
    "{person} говорит, что {thing} в жару шумит сильнее.|Практиканты {n} минут разглядывали {thing}.|{person} не помнит, в каком году появился {thing}.|"
    "Один заказчик принял {thing} за музейный экспонат.|{person} рассказывает, что на прежней работе {thing} был вдвое больше.|За неделю {thing} понадобился {n} раз.|"
    "На старой фотографии {thing} стоит у окна.|{person} замечает, что {thing} нравится всем новичкам.|Про {thing} ничего нового никто не сообщил.",
    "день,печатник,пост,оттиски", 2026,
), Style(
    "{d} {month} {y} года|{d:02}.{m:02}.{y}|«{d}» {month} {y} г.", RUSSIAN_MONTHS, " ,",
    "Оплата счёта означает согласие с условиями поставки.|Товар отпускается при наличии доверенности.|В платёжном поручении указывайте номер счёта.|"
    "Резерв на складе держим пять рабочих дней.|Закрывающие документы направим через ЭДО.|Самовывоз со двора, ворота с торца здания.",
))
rashodniki = pechat.papers("Бухгалтеру/Счета за расходники", [
    "Счёт на оплату № {no} от {date}\nПокупатель: типография «Литера Плюс»\nПоставщик: {who}\n1. {tag} — {net}\nНДС — {tax}\nВсего наименований 1, на сумму {sum} руб.\nОплатить не позднее {due}",
    "Выставили счёт\nТамара, добрый день.\nПо вашей заявке ({tag}) выставили счёт {no} от {date}, к оплате {sum} ₽ с учётом НДС {tax} ₽.\nОтдел продаж, {who}",
    "{who}\nК ОПЛАТЕ {sum} руб.\nбез налога {net}, налог {tax}\nЗа что: {tag}\nПлательщик: «Литера Плюс»\nДействителен до {due}\nСч. {no}, выписан {date}",
], (3000, 55_000), (
    "сч (1).docx;ООО «*Бумторг»;мелованная бумага;3|Fwd счет.eml;ООО «*Колорит»;тонер;3|из вотсапа.txt;ИП *Шаповал;пружины;4|скан0007.docx;АО «*Полимерснаб»;плёнка;4|"
    "тамаре.md;ООО «*Клеймаркет»;термоклей;5|сч новый.docx;ООО «*Гофромир»;картон;5"
))
pechat.unreadable("Бухгалтеру/Счета за расходники/скан0008.docx")
pechat.statement("Бухгалтеру/выгрузка из банка.xlsx", "Проведено,Получатель,Списано", {
    rashodniki[0]: "БУМТОРГ ООО", rashodniki[3]: "АО ПОЛИМЕРСНАБ г.Тверь", rashodniki[4]: "Клеймаркет, по счету",
}, "Комиссия банка|Энергосбыт|Вода в офис|Связь")
visyat = [rashodniki[1], rashodniki[2], rashodniki[5]]
tirazhi = pechat.papers("Менеджеры/Заявки на печать", [
    "Заявка в производство № {no}\nЗаказчик — {who}\nПродукция — {tag}\nПринята — {date}\nСтоимость тиража — {sum} руб.\nМенеджер — Снежана",
    "Запускайте\nСнежана, макет утверждаем, печатайте {tag}. Стоимость {sum} руб. согласована, заявка {no} от {date}\nС уважением, {who}",
    "Со слов клиента\nЗвонили {date}, заказчик {who}. Нужны {tag}, насчитали им {sum} р. В базе под номером {no}.",
], (4000, 48_000), (
    "заявка.docx;кофейня «*Арабика»;визитки;2|запускайте.eml;клиника «*Дентал»;буклеты;2|звонок.txt;автосалон «*Форсаж»;календари;3|"
    "заявка испр.docx;фитнес-клуб «*Атлант»;буклеты;3|Re макет.eml;агентство «*Меридиан»;визитки;4|на коленке.md;завод «*Прогресс»;календари;4"
), "Цветопробу делать не требуется.|Упаковать в крафт, пачки подписать.|Забирать будут своим курьером.|Исходники лежат на общем диске.")
pechat.minutes("Производство/совещание по итогам полугодия.docx", "Совещание по итогам полугодия", 1700, [
    "Постановили купить брошюровщик.", "Ильдар предложил печатать на футболках, но до решения дело не дошло.", "Сошлись на том, что с сентября вводим ночную смену.",
    "Единогласно решили сдавать макулатуру.", "Насчёт филиала мнения разделились, вопрос повис.", "Директор утвердил премию за работу без брака.",
    "Кто-то вспомнил, что у конкурентов есть квадрокоптер.", "Под конец договорились переделать сайт.",
])
ITOGI: list[Value] = ["брошюровщик", "ночную|ночные", "макулатуру", "премию|премирование", "сайт"]
pechat.write("Менеджеры/каталог для музея ТЗ.docx", "Техзадание: каталог для музея\nОбъём 96 полос, шитьё нитками. Обложку печатаем на бумаге «Верона», блок на обычной мелованной.")
pechat.write("Производство/сроки по дизайнерской бумаге.txt", (
    "Дизайнерская бумага под заказ\n«Сиена» идёт со склада 13 дней.\n«Верона» идёт со склада 23 дня.\n«Парма» идёт со склада 34 дня."
))
MASHINY = [("М1", "Гейдельберг", "офсет"), ("М2", "Коника", "цифра"), ("М3", "Риоби", "офсет"), ("М4", "Ксерокс", "цифра"), ("М5", "Роланд", "широкий формат")]
pechat.table("Производство/парк машин.xlsx", "Код машины,Марка,Вид печати", MASHINY)
BRAK = [(date(2026, 4, 1 + n), MASHINY[n * 3 % 5][0], pechat.rng.randint(15, 190)) for n in range(28)]
pechat.table("Производство/брак апрель.csv", "Дата,Код машины,Испорчено листов", BRAK)
pechat.write("Менеджеры/Почта/претензия по приглашениям.eml", (
    "Претензия\nЗдравствуйте.\nВчера забрала у вас свадебные приглашения и пришла в ужас: на 85 штуках смазано тиснение. Прошу их перепечатать и привезти мне в Заволжье, сама я приехать не смогу.\n"
    "Регина Станиславовна Тальберг"
))
GOTOVO = [("Матвей Гринчук", "А-418", "блокноты"), ("Эльвира Сагдай", "А-427", "наклейки"), ("Платон Вернер", "А-455", "плакаты"), ("Дарина Лысенко", "А-463", "открытки")]
pechat.table("Менеджеры/не забрали тираж.csv", "Клиент,Заказ,Изделие", GOTOVO)
pechat.write("Менеджеры/извещение рыба.docx", "Извещение\nЗдравствуйте, {Клиент}!\nВаш заказ {Заказ} ({Изделие}) готов и ждёт на складе. Мы храним его бесплатно ещё 14 дней.\nТипография «Литера Плюс»")
pechat.write("Менеджеры/требования к макетам.docx", (
    "Требования к макетам\nФайлы принимаем с понедельника по пятницу. Разрешение фотографий — не меньше 300 точек на дюйм.\nБумагу выбирает заказчик. Исправление каждой ошибки стоит 450 рублей."
))
pechat.write("Производство/график отпусков.docx", "График отпусков\nПечатники: Глеб в июле, Ильдар в августе.")
pechat.write("Менеджеры/график отпусков.txt", "График отпусков\nОфис: Снежана в июне, Тамара в сентябре.")

weingut = Desk("unseen weingut", "German", Theme(
    "Büro|Büro/Vom Opa|Keller|Sonstiges neu", "notizen|merkzettel|tagebuch", "Annegret|Jost|Milena", "Kelter|Probierstube|Scheune",
    "{person} hat in der {thing} ein altes Foto gefunden.|In der {thing} waren es heute {n} Grad.|Die {thing} gefällt den Gästen, meint {person}.", "tag,helfer,ort,kisten", 2026,
), Style("{d}. {month} {y}|{d:02}.{m:02}.{y}", GERMAN_MONTHS, ".,", "Anlieferung bitte nur vormittags.|Leergut geht mit derselben Fahrt zurück.|Jahrgangswechsel bitte vorher ankündigen.|Der Kellereingang liegt im Hof."))
gastro = weingut.papers("Verkauf/Bestellungen Gastronomie", [
    "Bestellung Nr. {no}\nAn das Weingut Sonnleite\nBesteller: {who}\nRebsorte: {tag}\nBestellt am {date}\nWarenwert {net} €, Steuer und Fracht {tax} €\nEndsumme {sum} €",
    "Nachschub\nLiebe Annegret,\nuns geht der {tag} aus. Schick uns bitte die übliche Palette für insgesamt {sum} Euro. Unsere Bestellnummer: {no} vom {date}.\nHerzlich, {who}",
], (300, 2800), (
    "Fax 0413.pdf;Gasthof *Lindenwirt;Riesling;3|Nachschub.eml;Hotel *Rheinblick;Silvaner;3|Unbenannt 2.docx;Weinbar *Korkenzieher;Riesling;4|"
    "abgetippt.txt;Restaurant *Zehntscheuer;Dornfelder;5|Fax 0502.pdf;Bistro *Kastanie;Riesling;5"
))
weingut.contracts("Büro/Pachtvertrag Steillage bisher.docx", "Büro/Pachtvertrag Steillage Entwurf neu.pdf", "Pachtvertrag über den Weinberg am Hasenlauf", [
    "Der Pächter bewirtschaftet die Fläche als Weinberg.", "Die Pacht beträgt 2.350 Euro im Jahr.>Die Pacht beträgt 2.780 Euro im Jahr.", "Die Grundsteuer trägt die Verpächterin.",
    "Die Verpächterin unterhält die Trockenmauern.>", "Das Jagdrecht ist nicht mitverpachtet.", "Der Vertrag läuft 25 Jahre.>Der Vertrag läuft 15 Jahre.", ">Herbizide dürfen nicht eingesetzt werden.", "Gerichtsstand ist Mainz.",
])

autoescuela = Desk("unseen autoescuela", "Spanish", Theme(
    "Secretaría|Secretaría/Del ordenador viejo|Varios sin mirar", "apuntes|avisos|borrador", "Nuria|Eusebio|Paco", "pizarra|fotocopiadora|cafetera",
    "{person} dice que la {thing} ya estaba cuando llegó.|Hoy {n} personas preguntaron por la {thing}.", "día,monitor,sitio,fotocopias", 2026,
), Style("{d} de {month} de {y}|{d:02}-{m:02}-{y}", SPANISH_MONTHS, ".,", "Las tasas de examen se abonan aparte.|El certificado médico ya está entregado.|Prefiere las clases por la tarde.|El manual se recoge en secretaría."))
matriculas = autoescuela.papers("Alumnos/Matrículas nuevas", [
    "Hoja de matrícula n.º {no}\nAutoescuela La Rotonda\nAlumno/a: {who}\nVehículo: {tag}\nFecha de alta: {date}\nPrecio del curso: {sum} €\nAtendió: Nuria",
    "Me apunto\nHola, Nuria:\nConfirmo hoy, {date}, que me matriculo para el carné de {tag}. Quedamos en {sum} euros por el curso entero, expediente {no}.\nSaludos,\n{who}",
], (450, 1900), (
    "escaneo 14.pdf;Ainhoa *Berrocal;moto;1|me apunto.eml;Jacinto *Quiroga;coche;1|ficha nueva.docx;Remedios *Zubizarreta;camión;2|"
    "del móvil.txt;Unai *Carrascosa;coche;2|escaneo 19.pdf;Itziar *Maldonado;camión;3|ficha nueva (2).docx;Borja *Peñalver;moto;3"
), autoescuela.style.small_print)

zhuangxiu = Desk("unseen zhuangxiu", "Chinese", Theme(
    "办公室|办公室/以前的|工地资料|待整理", "备忘|碎碎念|草稿", "阿强|小郭|孙姐", "样板间|仓库|前台", "{person}说{thing}下午有点晒。|{thing}今天来了{n}个人参观。", "哪天,谁,地方,人数", 2026,
), Style("{y}/{m}/{d}|{y}年{m}月{d}日", "", ",.", "原始票据已交给财务。|款项请打到工资卡。|项目经理已口头同意。"))
baoxiao = zhuangxiu.papers("财务/员工报销 待审", [
    "费用报销单\n单据编号：{no}\n报销人：{who}\n事由：{tag}\n有票部分 {net} 元，无票部分 {tax} 元\n报销金额合计：{sum} 元\n填单日期：{date}",
    "麻烦报一下\n孙姐：\n我{date}垫付了{tag}，一共 {sum} 元，系统里的单号是 {no}。\n{who}",
], (120, 2600), "扫描件1.docx;*欧阳斌*;五金配件;4|麻烦报一下.eml;*蒋丽萍*;打车费;4|群里发的.txt;*覃国栋*;垃圾清运费;5|未命名.md;*邵文静*;样品快递费;5|扫描件2.docx;*廖志远*;工具租金;6|补交.txt;*樊晓东*;工地午餐;6")
zhuangxiu.write("工地资料/业主入住须知.docx", "业主入住须知\n完工后请每天开窗，通风 45 天再入住。\n厨房和卫生间的防水保修 8 年。\n木地板不要用热水擦。\n补配一把钥匙收费 60 元。")
