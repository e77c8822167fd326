"""The folders of the reported jobs. Model-written and model-labelled. Reading this file spoils them for whoever tunes."""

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

trees = Desk("sealed trees", "English", Theme(
    "Office|Office/From Gwen's old laptop|Yard|Customers|Customers/Done and dusted|Desktop stuff",
    "tailgate chat|jottings|site diary|whiteboard copy|odds and ends|new document",
    "Gwen|Rafferty|Tamsin|Kofi|Niall|Bryony",
    "log store|mess hut|wash bay|top gate|rope locker|sharpening bench|old barn|water butt",
    "{person} said a wren has been nesting behind the {thing}.|The {thing} was under {n} inches of leaves in the autumn.|"
    "{person} remembers when the {thing} belonged to the farm.|A delivery driver spent {n} minutes looking for the {thing}.|"
    "{person} thought the {thing} looked much the same as last year.|The frost lingers longest round the {thing}.|"
    "{person} told the story of the fox and the {thing}, for those who had not heard it.|Somebody's flask sat by the {thing} for {n} days.|"
    "You can see the church from the {thing}, according to {person}.|{person} had a photo of the {thing} in the snow.|"
    "There was some chat about who first painted the {thing}.|{person} counted {n} pigeons on the {thing} one morning.",
    "logged,climber,where,brews made", 2026,
), Style(
    "{d:02}/{m:02}/{y}|{d} {month} {y}|{d}-{m:02}-{y}", ENGLISH_MONTHS, ",.",
    "Please quote the invoice number with your transfer.|Late accounts may be put on stop.|The trade counter is shut on bank holidays.|"
    "Keep this document for warranty purposes.|Our bank details never change by email.|A copy of our conditions is available on request.",
))
bought = trees.papers("Office/Bills in - spring", [
    ("{who}\nVAT INVOICE {no}\nCustomer: Coppice Lane Tree Care | Date of supply: {date}\nDescription | Qty | Line value\n{tag} | 1 | {net}\n"
     "Goods {net} | VAT at 20% {tax} | Amount due £{sum}\nLast day for payment {due}"),
    "Our bill as promised\nGwen,\nGood to see Kofi at the counter. For the {tag} it comes to £{net}, so £{sum} with the VAT. Call it invoice {no}, dated {date}.\nRegards from all at {who}",
    "Request for payment\nReference {no}\nIssued {date}\nBilled to\nCoppice Lane Tree Care, The Old Sawpit\nFor\n{tag}\nGross\n£{sum} (VAT element £{tax})\nCheques payable to\n{who}",
], (70, 1900), (
    "Scan 2026 a.pdf;*Haverstock Saws;chains and bars;3|as promised.eml;*Pinnegar Ropes;climbing line;3|for gwen FINAL.docx;*Oxendale Plant Hire;platform hire;3|"
    "Document (7).pdf;*Brindlecombe Tyres;trailer tyres;4|pasted from phone.txt;*Sallowfield Nurseries;saplings;4|Scan 2026 b.pdf;*Yelverley Signs;road signs;5|"
    "unnamed.docx;*Maddocks Workwear;helmets;5"
))
trees.table("Office/Money/current account export.csv", "Date,Type,Details,Paid out,Paid in", sorted([
    *((date(2026, bought[n].day.month + 1, 2 + n), "FPO", payee, bought[n].amount, "") for n, payee in (
        (0, "HAVERSTOCK SAWS LTD"), (2, "OXENDALE PLNT HIRE"), (3, "BRINDLECOMBE TYRE CO"), (6, "MADDOCKS W/WEAR"),
    )),
    *((date(2026, 3 + n % 4, 3 + n * 3), "DD", ("FLEET FUEL CARD", "YARD RENT", "MOBILE PHONES")[n % 3], trees.rng.randint(4000, 70_000) / 100, "") for n in range(8)),
    *((date(2026, 3 + n, 21), "FPI", "LOG SALES", "", trees.rng.randint(90, 600)) for n in range(4)),
], key=lambda row: row[0]))
unsettled = [bought[1], bought[4], bought[5]]
quotes = trees.papers("Customers/Quotes sent out", [
    "Coppice Lane Tree Care\nQuotation {no}\nPrepared for {who} after our visit\nWork: {tag}\nOur price, all in: £{sum}\nSent {date} by Rafferty",
    "Your trees\nDear {who},\nThank you for showing me round. We can do the {tag} for £{sum} all in. If you would like to go ahead, mention quote {no} of {date}.\nTamsin",
    "Priced on the doorstep\n{date} / quote {no} / {tag}\nTold {who} £{sum} and left a card.",
], (260, 4800), (
    "quote new.pdf;Hester *Quillfeather;felling;3|your trees.eml;Barnaby *Oduya;pruning;3|doorstep.txt;Imelda *Scrivener;pollarding;4|quote new v2.docx;Lorcan *Amberley;pruning;4|"
    "your trees (2).eml;Sunita *Thackeray;felling;4|van notes.md;Wilf *Garbutt;pruning;5|printed one.pdf;Cordelia *Nwosu;pollarding;5|resend.eml;Fergus *Hallam;felling;5"
), "All branches are chipped and taken away.|We check for nesting birds before starting.|Any consent from the council is applied for by us.|Cars will need moving off the drive.")
trees.minutes("Yard/winter planning meeting typed up.docx", "Winter planning meeting", 2400, [
    "It was agreed that we will buy a second chipper.", "Niall wondered aloud about selling charcoal, and the talk moved on.", "Gwen's proposal to give everyone a hearing test was carried.",
    "Having heard both sides, we settled on closing the yard for the week of Easter.", "A drone was mentioned, but no view was reached.",
    "The upshot on firewood is that deliveries will stop.", "Bryony said that her cousin's firm keeps alpacas.", "Nobody objected to fitting dashcams in the vans, so that is decided.",
    "To finish, the meeting resolved to sponsor the village cricket team.",
])
WINTER: list[Value] = ["chipper|woodchipper", "hearing", "Easter", "firewood", "dashcams|dash cams|dash cameras|dashboard cameras", "cricket"]
WINTER_TALK: list[Value] = ["charcoal", "drone", "alpacas"]
trees.contracts("Office/Council/council contract current.pdf", "Office/Council/council contract - proposed from Oct.docx", "Highway trees contract", [
    "The Contractor maintains the trees on the Council's verges.", ">Every van must carry a tracker.", "The day rate for a crew is £640.>The day rate for a crew is £595.",
    "Cones and barriers are supplied by the Contractor.", "A fallen tree is attended within 90 minutes.>A fallen tree is attended within 45 minutes.", "No work is done near a bat roost without a licence.",
    "The Contractor may keep the timber.>", "Residents are treated with courtesy.", "The contract may not be assigned.",
])
trees.write("Customers/Old Rectory job sheet.docx", "Job sheet: Old Rectory\nTwo storm-damaged beeches at the back. Niall leads. Access is by the side lane. All the waste goes to Fenwick Quarry, as the usual place is too far.")
trees.write("Yard/where we can tip.pdf", (
    "Where we can tip\nBlackmoor Composting is the usual place. It charges £38 a load.\nFenwick Quarry wants a call first. It charges £57 a load.\nStour Farm takes clean chip only. It charges £22 a load."
))
NEIGHBOURS = [("Agnes Pellow", "2 Glebe Close", "sycamore"), ("Dev Chaudhary", "4 Glebe Close", "willow"), ("Maurice Tindall", "7 Glebe Close", "poplar"), ("Ottilie Frayne", "9 Glebe Close", "hornbeam")]
trees.table("Customers/Glebe Close neighbours.xlsx", "Neighbour,Address,Tree by their fence", NEIGHBOURS)
trees.write("Customers/Post/after your visit.docx", (
    "After your visit\nDear Sirs,\nYour men took down my cedar very neatly, but a branch went through my greenhouse and nobody told me. The glazier has charged me £186. "
    "I should be glad to have that back. They have also left a ladder behind the shed.\nYours faithfully,\nMireille Vauclair"
))
trees.write("Customers/Post/letter from Alan Pargeter.docx", "My walnut\nDear Gwen,\nWould you be willing to take down my walnut in return for the wood?\nAlan Pargeter, Mill House")
trees.write("Customers/Post/letter from Colin Pargeter.txt", "Our laurel\nDear Gwen,\nMay I pay for the work on our laurel in three instalments?\nColin Pargeter, Station Road")

brewery = Desk("sealed brewery", "English", Theme(
    "Back office|Back office/Dropbox leftovers|Brewhouse|Taproom|Wholesale|zz sort later",
    "shift chatter|name ideas|chalkboard|random|trivia night|untitled note",
    "Delphine|Otis|Ximena|Booker|Sunny|Tobin",
    "loading dock|patio|dartboard|jukebox|mural|bike rack|corner booth",
    "{person} says the {thing} shows up in a lot of customer photos.|A regular's dog napped by the {thing} for {n} minutes.|{person} thinks the {thing} was here before we were.|"
    "Someone left a scarf at the {thing} {n} days ago.|{person} told a long story about the {thing}.|The {thing} looked good with the holiday lights.|"
    "{person} overheard {n} people admiring the {thing}.|It was quiet around the {thing} during the playoffs.|{person} first met Otis's mom by the {thing}.",
    "shift date,closer,area,coasters tossed", 2026,
), Style(
    "{m}/{d}/{y}|{month} {d}, {y}|{y}-{m:02}-{d:02}", ENGLISH_MONTHS, ",.",
    "Inspect all goods at the time of delivery.|Returned checks are subject to a fee.|ACH is welcome, ask for our routing details.|"
    "Questions go to the billing desk on weekdays.|We appreciate your business.|Pallets remain the property of the carrier.",
))
supplies = brewery.papers("Back office/Vendor invoices", [
    "INVOICE\nRemit to: {who}\nSold to: Tin Lantern Brewing Co.\nInvoice no. {no}     Invoice date {date}     Due {due}\n{tag}     ${net}\nFreight and handling     ${tax}\nPLEASE PAY THIS AMOUNT     ${sum}",
    "Order shipped + invoice\nHey Otis,\nYour {tag} left our warehouse. Total with freight is ${sum}. This email is your invoice, #{no}, dated {date}.\nCheers,\n{who}",
    "{who} - customer copy\nTotal due: ${sum}\nItem: {tag} (${net} before freight)\nAccount: Tin Lantern\nInvoiced on {date} under number {no}",
], (150, 5200), (
    "inv_export.pdf;*Palouse Maltings;pale malt;2|shipped.eml;*Cultivar Yeast Lab;lager yeast;2|customer copy.docx;*Rimrock Canning;printed cans;3|inv_export (1).pdf;*Palouse Maltings;crystal malt;3|"
    "Fwd shipped.eml;*Zephyrine Gas;carbon dioxide;4|otis saved this.txt;*Stickleback Labels;keg collars;4|inv_export (2).pdf;*Norvane Chemical;caustic;5|last one.eml;*Rimrock Canning;can lids;5"
))
brewery.statement("Back office/Credit union/checking withdrawals Feb-Jun.xlsx", "Posting date,Payee,Amount", {
    supplies[0]: "ACH PALOUSE MALT", supplies[1]: "CULTIVAR YEAST LAB INC", supplies[2]: "ACH RIMROCK CAN", supplies[5]: "STICKLEBACK LBL", supplies[7]: "ACH RIMROCK CAN",
}, "PAYROLL SVC|CITY UTILITIES|MUSIC LICENSE|LINEN SVC")
open_bills = [supplies[3], supplies[4], supplies[6]]
tabs = brewery.papers("Wholesale/Invoices to bars", [
    "Tin Lantern Brewing Co. wholesale invoice\nAccount: {who}\n#{no} delivered and billed {date}\nKegs of {tag}: ${net}\nKeg deposits: ${tax}\nInvoice total: ${sum}",
    "Thanks for the order\nHi folks at {who},\nBooker dropped off your {tag} on {date}. You owe ${sum}, deposits included, on invoice {no}. Due {due}.\nXimena at Tin Lantern",
], (310, 2300), (
    "route a.pdf;*Gristmill Tavern;stout;4|thanks.eml;*Juniper Social;pilsner;4|route b.docx;*Bellwether Pub;amber;4|thanks again.eml;*Coyote Saloon;stout;5|"
    "route a reprint.pdf;*Larkspur Lounge;pilsner;5|from truck.txt;*Halyard Grill;amber;5"
))
brewery.table("Back office/Credit union/money received.csv", "Received,From,Method,Amount", sorted([
    *((date(2026, tabs[n].day.month + 1, 4 + n), payer, "ACH", tabs[n].amount) for n, payer in ((0, "GRISTMILL TAV LLC"), (2, "THE BELLWETHER"), (3, "COYOTE SALOON INC"), (5, "HALYARD GRILL"))),
    *((date(2026, 4 + n % 3, 1 + n * 3), "TAPROOM REGISTER", "card batch", brewery.rng.randint(80_000, 400_000) / 100) for n in range(9)),
]))
behind = [tabs[1], tabs[4]]
parties = brewery.papers("Taproom/Private party bookings", [
    "Private party agreement\nHost: {who}\nOccasion: {tag}\nParty date: {date}\nRoom fee: ${sum}\nConfirmation {no}",
    "We'd love to book\nHi Sunny,\nPlease hold the back room on {date} for our {tag} party. The ${sum} room fee is fine. The website gave me confirmation {no}.\nThanks!\n{who}",
    "Taken at the bar\n{tag} party, {date}, back room. Name is {who}. Quoted ${sum} for the room, conf. {no}.",
], (200, 950), (
    "signed.pdf;Maribel *Okonkwo;engagement;6|love to book.eml;Grady *Szymanski;birthday;6|napkin.txt;Leticia *Vandermolen;retirement;7|signed 2.docx;Cyrus *Applewhite;birthday;7|"
    "Re back room.eml;Noelle *Takahashi;engagement;8|bar note.md;Amos *Prudhomme;retirement;8|signed - Copy.pdf;Josie *Eberhardt;engagement;9"
), "Outside food is allowed.|No confetti or open flames.|Guests will be carded at the door.|Music has to be off by closing.")
brewery.write("Back office/energy audit report.pdf", (
    "Energy audit of Tin Lantern Brewing Co.\n"
    "Purpose. The owners asked why electricity use has climbed for two years while output has stayed flat. We spent two days on site, put loggers on the main circuits for a month and went through the utility bills.\n"
    "The building. The brewery occupies a former machine shop with a brick shell and a steel roof. The roof was insulated when the business moved in and is in fair shape. The doors seal well and we saw no damp.\n"
    "Lighting. Nearly all fixtures have been converted already. A few old tubes remain in the grain room, but they are on so seldom that changing them would make no measurable difference.\n"
    "Hot side. The kettle and hot liquor tank perform as their makers say they should. Staff already recover warm water for the next batch, which is good practice.\n"
    "Cold side. The glycol chiller is the cause of the increase. Its compressor is worn, so it runs day and night to hold the fermenters at temperature, and it now draws almost half of all the power used on site. "
    "It has been repaired three times, and parts are no longer made for it.\n"
    "Taproom. The glass washer, the coolers behind the bar and the heating are ordinary for a room of this size. Use follows opening hours closely, which tells us that things get switched off at night.\n"
    "Options considered. We looked at another repair, at moving production to off-peak hours and at panels on the roof. A repair would not last, the tariff has no cheaper hours, and the roof would not take the weight.\n"
    "Recommendation. Replace the chiller before next summer. The installed cost is $38,500, and the lower bills should repay that in about four years. The work takes a weekend and no beer need be lost.\n"
    "Closing note. We thank the crew for their patience with our cables. The raw logger data is available if the owners want it. No other action is needed at this time."
))
brewery.minutes("Back office/owners retreat notes.md", "Owners' retreat", 1000, [
    "We decided to launch a cider.", "Whether to put in a pizza oven is still undecided and will come back next time.", "All three owners agreed to open on Mondays.",
    "The vote to stop filling growlers passed.", "We could not agree about a rooftop deck, so that stays open.", "It's settled that we hire a bookkeeper.",
])
RETREAT: list[Value] = ["cider", "Mondays", "growlers", "bookkeeper"]
RETREAT_OPEN: list[Value] = ["pizza", "rooftop"]
brewery.write("Brewhouse/keg washer safety.docx", (
    "Keg washer safety\nAlways wear gloves and boots when you run the machine.\nThe water reaches 165 degrees. Wait 25 seconds before you take a keg off.\n"
    "If any chemical gets in your eyes, rinse them at once and call Otis.\nKeep the floor dry and leave the door open."
))
brewery.write("Brewhouse/house recipes.docx", "House recipes\nFoghorn IPA is hopped only with Mosaic.\nPorchlight Pilsner is hopped only with Saaz.\nNight Shift Stout is hopped only with Fuggle.")
brewery.write("Back office/hop growers.txt", "Hop growers under contract\nOur Fuggle comes from Winslow Acres.\nOur Mosaic comes from Toppenish Ridge Farm.\nOur Saaz comes from Dvorak Brothers.")
ACCOUNTS = [
    ("W-11", "Gristmill Tavern", "Renata Kowalczyk"), ("W-12", "Juniper Social", "Desmond Achebe"), ("W-13", "Bellwether Pub", "Carys Whitlock"),
    ("W-15", "Coyote Saloon", "Emilio Barragan"), ("W-16", "Larkspur Lounge", "Thea Lindgren"), ("W-18", "Halyard Grill", "Virgil Nakamura"),
]
EMPTIES = {"W-18": 34, "W-11": 27, "W-15": 41, "W-13": 19}
brewery.table("Wholesale/account contacts.xlsx", "Account,Bar,Manager", ACCOUNTS)
brewery.table("Wholesale/empties not returned.csv", "Account,Kegs", list(EMPTIES.items()))

cleaners = Desk("sealed cleaners", "English", Theme(
    "Accounts|Accounts/Before the new PC|Staff|Staff/Bits from WhatsApp|Clients|To be filed maybe",
    "phone messages|scribbles|canteen notice|reminders|bits|doc",
    "Orla|Fintan|Magda|Eoin|Blessing|Sorcha",
    "back stairs|kettle|coat stand|store cupboard|fish tank|front porch",
    "{person} says the {thing} was there in her granny's time.|The postman stood chatting by the {thing} for {n} minutes.|{person} found a raffle ticket beside the {thing}.|"
    "There has been no word about the {thing} in {n} days.|{person} is fond of the {thing}.|The {thing} got a mention at the Christmas do.",
    "noted,by,place,biscuits left", 2026,
), Style(
    "{d} {month} {y}|{d:02}.{m:02}.{y}|{d}/{m}/{y}", ENGLISH_MONTHS, ",.",
    "Consumables are included unless stated.|Any query should be raised within the week.|Payment is by credit transfer only.|All our staff are vetted and insured.|Thank you for your custom.",
))
claims = cleaners.papers("Staff/Expense claims", [
    "Expenses claim form\nEmployee   {who}\nStaff number   {no}\nSpent on   {tag}\nDate   {date}\nAmount claimed   €{sum}\nSupervisor   Fintan",
    "money owed to me\nHi Orla, sorry to bother you. I paid €{sum} out of my own pocket for {tag}, up to {date}. Could it go in with my wages? Staff no. {no}.\n{who}",
    "Handed in at the depot\nEUR {sum} for {tag}, claimed by {who} ({no}) on {date}.",
], (18, 240), (
    "form.pdf;Ilona *Petrauskas;parking;4|money owed.eml;Cathal *Devaney;tolls;4|depot.txt;Yetunde *Afolabi;taxis;5|form filled in.docx;Rogerio *Matoso;parking;5|"
    "no subject.eml;Bridie *Concannon;taxis;5|depot again.md;Tomasz *Wielgus;tolls;6|form (3).pdf;Aoibhe *Scanlon;parking;6"
), "The receipts are in an envelope.|None of this was claimed before.|It was all during working hours.|The supervisor knew about it beforehand.")
applicants = cleaners.papers("Staff/Job applications", [
    "Application for cleaning work\nReference {no}, received {date}\nName of applicant: {who}\nShift wanted: {tag}\nPay hoped for: €{sum} a week",
    "About the job\nDear Magda,\nMy name is {who} and I saw your ad. I can work {tag} and would hope for €{sum} a week. The website gave me reference {no} on {date}.",
], (310, 560), (
    "CV.pdf;Precious *Mutasa;mornings;5|about the job.eml;Donal *Hegarty;evenings;5|my cv new.docx;Oksana *Hrytsenko;weekends;5|hello.txt;Joao *Figueira;mornings;6|"
    "CV (1).pdf;Siobhan *Tierney;evenings;6|job.eml;Karim *Belhadj;weekends;6"
), "I have cleaned offices and schools before.|I can give two references.|I am free to start straight away.|I live on a bus route.")
invoiced = cleaners.papers("Accounts/Invoices for one-off cleans", [
    "Brightwater Contract Cleaning\nInvoice to {who}\nOur ref {no}, {date}\nOne-off job: {tag}\nBefore VAT €{net}, VAT €{tax}\nTotal for payment €{sum}",
    "Invoice for last week\nTo the accounts office, {who}\nPlease pay €{sum}, VAT included, for the {tag}. This is invoice {no} of {date} and falls due on {due}.\nOrla, Brightwater",
], (220, 2900), (
    "out 1.pdf;*Kilbrack Motors;showroom floor;2|last week.eml;*Ardnaree Creche;carpet shampoo;2|out 2.docx;*Moyvane Hotel;kitchen deep clean;3|sent.eml;*Tolka Fitness;shower descale;3|"
    "out 3.pdf;*Glenveagh Solicitors;window wash;4|copy for file.txt;*Rathdown Builders;handover clean;4"
))
cleaners.table("Accounts/bank statement Feb to June.xlsx", "Date,Particulars,Debit,Credit", sorted([
    *((date(2026, invoiced[n].day.month + 1, 5 + n), payer, "", invoiced[n].amount) for n, payer in ((1, "SEPA ARDNAREE CRECHE"), (2, "MOYVANE HTL DAC"), (4, "GLENVEAGH SOLRS"))),
    *((date(2026, 2 + n % 5, 1 + n * 2), ("WAGES RUN", "VAN LEASE", "DETERGENT DEPOT")[n % 3], cleaners.rng.randint(20_000, 600_000) / 100, "") for n in range(12)),
], key=lambda row: row[0]))
overdue = [invoiced[0], invoiced[3], invoiced[5]]
cleaners.write("Clients/client survey write-up.docx", (
    "Client survey\n"
    "We were engaged by Brightwater to find out what its clients think of the service. A questionnaire went to the person in charge at each of 58 premises, and 43 of them sent it back. "
    "We followed up by telephone where an answer was unclear.\n"
    "The headline result is good: 87% are satisfied with the service. That is better than the last survey and better than is usual in the trade. Offices, surgeries and shops answered much alike.\n"
    "Clients were warmest about the people. Many knew their cleaner by name and said so. Several wrote that they would follow that person to another firm, which is a compliment and a risk at once.\n"
    "One complaint outweighs all the others, and it is bins being left unemptied. It came up at premises of every size, and nearly always after a stand-in had covered the shift. "
    "Stand-ins do not know the buildings and miss the rooms at the back.\n"
    "Other remarks were scattered. One client dislikes the smell of the polish, one would like a different colour of tunic, and one finds the invoices hard to read. None of these was raised twice.\n"
    "Price was seldom mentioned. Those who did mention it thought it fair, and nobody said that they were looking elsewhere on account of it. The office was thought easy to reach and quick to ring back.\n"
    "We have a single recommendation, which is a checklist for each building, to be signed by whoever does the shift. It would cost next to nothing and goes straight to the cause of the complaint.\n"
    "The completed questionnaires will be held for a year and then shredded. We are grateful to Sorcha for chasing the stragglers, and to the clients for their time."
))
cleaners.write("Staff/Notices/locking up.docx", "Locking up\nClose every window and switch off the lights.\nSet the alarm. You then have 40 seconds to leave.\nBring the key back to the office.")
cleaners.write("Staff/Notices/cloth colours.txt", (
    "Cloth colours\nRed cloths are for toilets only.\nGreen cloths are for the kitchen.\nBlue cloths are for desks and chairs.\nWash them all at 60 degrees after every shift."
))
SITES = [("S-A", "Quay Street", "Corrib Insurance"), ("S-B", "Retail Park", "Dunlavin Pharmacies"), ("S-C", "Head office", "Corrib Insurance"), ("S-D", "Main Street", "Dunlavin Pharmacies"), ("S-E", "Campus", "Nephin College")]
HOURS = [(date(2026, 6, 1 + n * 2 // 3), SITES[n * 2 % 5][0], "night" if n % 3 == 0 else "day", cleaners.rng.randint(4, 19)) for n in range(42)]
cleaners.table("Clients/site list.csv", "Site code,Site,Client", SITES)
cleaners.table("Accounts/hours worked June.xlsx", "Date,Site code,Shift,Hours", HOURS)
RISES = [("Nuala Breathnach", "Corrib Insurance", 2140), ("Peadar Lavelle", "Dunlavin Pharmacies", 1385), ("Grace Adeyemi", "Nephin College", 3260), ("Ronan Furey", "Salthill Dental", 745)]
cleaners.table("Clients/Price review/new monthly prices.xlsx", "Contact,Client,New monthly price", RISES)
cleaners.write("Clients/Price review/price letter blank.docx", (
    "Your cleaning contract\nDear <<Contact>>,\nFrom September the monthly price for <<Client>> will be €<<New monthly price>>. Nothing else in the contract changes.\nKind regards,\nOrla, Brightwater Contract Cleaning"
))

forel = Desk("sealed forel", "Russian", Theme(
    "Контора|Контора/С флешки Захара|Пруды|Сбыт|Разобрать потом|Рабочий стол старый", "обход|записки|на память|наброски|всякая всячина|документ", "Захар|Лидия|Тимур|Варвара|Ефим",
    "мостик|вагончик|навес|причал|шлагбаум|колодец",
    "{person} вспоминает, как в половодье затопило {thing}.|Цапля {n} минут разглядывала {thing}.|{person} говорит, что {thing} видно с трассы.|Школьники на экскурсии фотографировали {thing}.|"
    "По словам старожилов, {thing} стоит тут уже {n} лет.|{person} замечает, что {thing} по утрам весь в росе.|Про {thing} поговорили и посмеялись.|"
    "{person} показывает снимок, где {thing} занесло снегом.|Соседский кот опять облюбовал {thing}.",
    "число,сторож,место,чаек замечено", 2026,
), Style(
    "{d:02}.{m:02}.{y}|{d} {month} {y} г.|{y}-{m:02}-{d:02}", RUSSIAN_MONTHS, " ,",
    "Отгрузка производится после звонка кладовщику.|Претензии по количеству принимаются при приёмке.|Тара возврату не подлежит.|"
    "Оригинал вышлем почтой вместе с накладной.|Цены указаны с доставкой до хозяйства.|Сертификаты прилагаются к партии.",
))
scheta = forel.papers("Контора/Счета от поставщиков", [
    "СЧЁТ {no}\nПолучатель платежа: {who}\nКому: рыбхоз «Студёный ключ»\nДата выставления: {date}\nНаименование | Без НДС | НДС | Всего\n{tag} | {net} | {tax} | {sum}\nИтого к перечислению: {sum} руб.",
    "По вашему заказу\nЛидия Павловна, здравствуйте!\nЗаказ собран: {tag}. Просим до {due} перечислить {sum} руб. (в том числе НДС {tax}). Основание: счёт № {no} от {date}\n{who}",
    "Счёт-договор\nПредмет: {tag}\nЦена с налогом: {sum} ₽\nЗаказчик: рыбхоз «Студёный ключ»\nИсполнитель: {who}\n№ {no}, составлен {date}",
], (6000, 140_000), (
    "документ (4).docx;ООО «*Аквакорм»;комбикорм;2|по заказу.eml;ООО «*Неводснаб»;сети;2|прислали в телеграм.txt;АО «*Криогаз»;кислород;3|Лиде на оплату.docx;ИП *Бондарчук;мальки;3|"
    "Fwd заказ.eml;ООО «*Термотар»;ящики;4|без имени.md;ООО «*Гидромаш»;насос;4|документ (5).docx;ООО «*Ветпрофиль»;анализы воды;5"
))
forel.write("Контора/Счета от поставщиков/прочти меня.txt", "Памятка\nСюда складываем всё, что присылают на оплату. Бумажные оригиналы лежат у Лидии в синей папке.")
forel.statement("Контора/Банк/выписка по расчётному счёту.csv", "Дата операции,Контрагент,Сумма", {
    scheta[0]: "АКВАКОРМ ООО", scheta[2]: "Криогаз АО, филиал", scheta[3]: "БОНДАРЧУК С.Н. (ИП)", scheta[6]: "ООО ВЕТПРОФИЛЬ",
}, "Электроэнергия|Зарплатный реестр|Топливо по картам|Обслуживание счёта")
dolgi = [scheta[1], scheta[4], scheta[5]]
forel.minutes("Контора/собрание перед сезоном.docx", "Собрание перед сезоном", 1600, [
    "Решено построить коптильню.", "Тимур заговорил о разведении раков, но тему не поддержали и не обсуждали.", "После споров согласились открыть платную рыбалку.",
    "Все проголосовали за то, чтобы поставить видеокамеры.", "Про глэмпинг на берегу ни к чему не пришли.", "Старый трактор продаём, это окончательно.",
    "Варвара слышала, что у соседей завелись страусы.", "Напоследок утвердили закупку спецодежды.",
])
RESHENIYA: list[Value] = ["коптильню", "рыбалку", "видеокамеры|камеры|видеонаблюдение", "трактор", "спецодежды"]
SADKI = [("С-1", "форель"), ("С-2", "осётр"), ("С-3", "форель"), ("С-4", "сиг"), ("С-5", "осётр"), ("С-6", "форель")]
KORM = [(date(2026, 4 + n // 24, 1 + n % 24), SADKI[n % 6][0], forel.rng.randint(22, 140)) for n in range(48)]
forel.table("Пруды/кто в каком садке.xlsx", "Садок,Рыба", SADKI)
forel.table("Пруды/журнал кормления.csv", "Дата,Садок,Корм кг", KORM)
forel.write("Контора/договор аренды склада.docx", "Договор аренды склада\nРыбхоз арендует холодный склад в посёлке за 18 000 рублей в месяц. Уборка за счёт арендатора.")
forel.write("Контора/договор аренды грузовика.docx", "Договор аренды грузовика\nРыбхоз арендует грузовик с цистерной за 46 000 рублей в месяц. Топливо за счёт арендатора.")

tury = Desk("sealed tury", "Russian", Theme(
    "Продажи|Продажи/Прошлые сезоны|Партнёры|Группы|Загрузки|Личное Ренаты не трогать", "звонки|мысли|для соцсетей|стикеры|планёрка|новый документ", "Рената|Святослав|Алина|Марат|Инга",
    "глобус|кулер|фикус|диван|стенд|аквариум",
    "{person} считает, что {thing} украшает офис.|Ребёнок клиентов {n} минут изучал {thing}.|{person} помнит, как привезли {thing}.|На {thing} после обеда падает солнце.|За месяц {thing} похвалили {n} раз.",
    "когда,кто,у чего,буклетов взяли", 2026,
), Style("{d} {month} {y}|{d:02}.{m:02}.{y}|{d:02}.{m:02}.{y} г.", RUSSIAN_MONTHS, " ,", ""))
broni = tury.papers("Продажи/Брони на лето", [
    "Лист бронирования {no}\nТурист: {who}\nСтрана: {tag}\nДата брони: {date}\nПолная стоимость тура: {sum} руб.\nОформила Алина",
    "Подтверждаем бронь\nКоллеги, бронь {no} от {date} подтверждена. Направление — {tag}, турист — {who}. Стоимость тура {sum} ₽.\nОтдел бронирования",
    "Записано по телефону\n{who}, летит: {tag}. Сошлись на {sum} р. за весь тур. Забронировано {date}, номер {no}.",
], (88_000, 390_000), (
    "лист.docx;Оксана *Левчук;Вьетнам;2|подтверждение.eml;Герман *Штольц;Таиланд;2|по телефону.txt;Нелли *Арутюнян;Оман;3|лист копия.docx;Вадим *Кравец;Таиланд;3|"
    "Re бронь.eml;Юлия *Мельник;Вьетнам;3|записка.md;Руслан *Гайдар;Оман;4|лист новый.docx;Эмма *Шнайдер;Вьетнам;4"
), "Страховка входит в стоимость.|Паспорта проверены, срок действия в порядке.|Трансфер групповой.|Документы выдадим накануне вылета.")
tury.contracts("Партнёры/агентский договор 2025.docx", "Партнёры/агентский договор 2026 проект.docx", "Агентский договор", [
    "Агент продаёт туры Оператора от своего имени.", "Комиссия Агента составляет 14%.>Комиссия Агента составляет 11,5%.", "Рекламные каталоги Оператор предоставляет бесплатно.>",
    "Штраф за исправление фамилии в билете составляет 2700 рублей.", "Отчёт Агент сдаёт ежемесячно.", ">Агент вносит депозит в размере 150 000 рублей.",
    "Сведения о туристах не разглашаются.", "Споры рассматривает арбитражный суд Самары.",
])
tury.write("Продажи/Входящие/вопрос про поездку.eml", (
    "Вопрос про поездку\nДобрый день!\nМы с мамой купили у вас тур в Кисловодск на 16 ночей. Маме тяжело ходить по лестницам, поэтому очень прошу номер на первом этаже. "
    "И можно ли взять с собой нашу таксу? Оставить её совершенно не с кем.\nЭлеонора Витальевна Гросс"
))
tury.write("Группы/поездка хора.docx", "Поездка хора\nЕдут 27 человек, автобусом, на фестиваль. Проживание в гостинице «Лагуна», завтраки включены. Сопровождает Марат.")
tury.write("Партнёры/контакты гостиниц.txt", "Контакты гостиниц\n«Бриз»: группами занимается Капитолина Юрьевна.\n«Лагуна»: группами занимается Зарема Аслановна.\n«Маяк»: группами занимается Феликс Оскарович.")

tischlerei = Desk("sealed tischlerei", "German", Theme(
    "Büro|Büro/Vom alten Rechner|Werkstatt|Kunden|Kram", "zettel|notizen|werkstattbuch|ideen|unbenannt", "Henning|Frauke|Mehmet|Wiebke",
    "Hobelbank|Bandsäge|Leimpresse|Kaffeeecke",
    "{person} sagt, die {thing} sei älter als der Chef.|Der Lehrling stand {n} Minuten an der {thing}.|{person} hat an der {thing} einen Bleistift gefunden.|Die {thing} wurde diese Woche {n} Mal gelobt.",
    "Tag,Geselle,Platz,Schrauben", 2026,
), Style("{d:02}.{m:02}.{y}|{d}. {month} {y}", GERMAN_MONTHS, ".,", ""))
auftraege = tischlerei.papers("Kunden/Laufende Aufträge", [
    "Auftragsbestätigung {no}\nAuftraggeber: {who}\nHolzart: {tag}\nFestpreis: {sum} EUR\nBestätigt am {date}",
    "Wir nehmen das Angebot an\nHallo Frau Ahlers,\nwir haben uns für {tag} entschieden und sind mit {sum} € einverstanden (Vorgang {no} vom {date}).\nViele Grüße\n{who}",
    "Beim Aufmaß notiert\n{date}, bei {who}. Alles in {tag}, {sum} Euro zugesagt. Vorgang {no}.",
], (900, 7800), (
    "AB neu.pdf;Gesine *Rautenberg;Eiche;3|Zusage.eml;Torben *Kienzle;Nussbaum;3|Aufmaß.txt;Aylin *Demirci;Ahorn;4|AB Kopie.docx;Volker *Stegemann;Eiche;4|"
    "AW Angebot.eml;Marlies *Ohlendorf;Ahorn;5|Zettel Henning.md;Jannik *Brodersen;Nussbaum;5|Scan 12.pdf;Ute *Wendland;Eiche;5"
), "Die Oberfläche wird geölt.|Die Montage ist im Preis enthalten.|Beschläge nach Muster.|Der Termin wird telefonisch abgestimmt.")
REPARATUREN = [
    ("Frau Irmgard Pohlmann", "Kommode", 385, "fertig"), ("Herr Sönke Harms", "Schaukelstuhl", 140, "in Arbeit"), ("Herr Dario Falcone", "Truhe", 265, "fertig"),
    ("Frau Nele Wittkamp", "Vitrine", 520, "fertig"), ("Frau Edda Lüders", "Sekretär", 610, "in Arbeit"), ("Herr Kuno Reinecke", "Gartenbank", 175, "fertig"),
]
tischlerei.table("Werkstatt/Reparaturen Übersicht.xlsx", "Kunde,Möbelstück,Betrag,Stand", REPARATUREN)
tischlerei.write("Büro/Vorlage Abholbrief.docx", (
    "Ihre Reparatur ist erledigt\nGuten Tag [Kunde],\nIhr Möbelstück ([Möbelstück]) steht zur Abholung bereit. Bitte bringen Sie [Betrag] Euro mit.\nMit freundlichen Grüßen\nTischlerei Ahlers"
))

almazara = Desk("sealed almazara", "Spanish", Theme(
    "Oficina|Oficina/Del portátil viejo|Exportación|Patio|Cosas sueltas", "apuntes|recados|borrador|pendientes|sin título", "Amparo|Eusebio|Rocío|Nicolás",
    "báscula|tolva|parra|garita",
    "{person} dice que la {thing} ya estaba en tiempos del abuelo.|Un gato pasó {n} minutos junto a la {thing}.|{person} hizo una foto de la {thing}.|Esta semana {n} visitantes preguntaron por la {thing}.",
    "día,turno,sitio,cafés", 2026,
), Style("{d} de {month} de {y}", SPANISH_MONTHS, ".,", ""))
almazara.contracts("Oficina/contrato de transporte vigente.pdf", "Oficina/contrato de transporte - propuesta nueva.docx", "Contrato de transporte", [
    "El Transportista lleva el aceite de la Almazara a sus clientes.", "El precio es de 68 euros por palé.>El precio es de 79 euros por palé.", "Los conductores irán uniformados.",
    "El seguro de la carga corre por cuenta del Transportista.>", "La entrega se hace en un máximo de 48 horas.>La entrega se hace en un máximo de 96 horas.",
    "Cada envío lleva su albarán.", ">Se cobrará un recargo por gasóleo.", "Las partes se someten a los juzgados de Úbeda.",
])
almazara.write("Exportación/report from Leeds importer.pdf", (
    "Report on the spring shipment\n"
    "Dear friends at the mill, as we do every year we are writing with an account of how the shipment was received. This time, I am sorry to say, there is one serious matter, which I come to below.\n"
    "The lorry reached our warehouse on the expected day and the customs papers were all in order. The driver was helpful, and the pallets were well wrapped and properly stacked.\n"
    "Our tasting panel thought the oil as good as ever, green and peppery with a clean finish. The shops like the new label, and the leaflet about your family has been much admired.\n"
    "The serious matter is that the caps are faulty and leak. When a bottle lies on its side, oil seeps out and stains the carton. We have opened every case, and 1,800 bottles cannot be sold.\n"
    "We had a sample looked at by a packaging firm nearby. They found nothing wrong with the glass or with the way it was filled. The fault is in the caps alone, whose lining is too thin.\n"
    "Trade in general has been steady. The delicatessens are a little quieter than they were and the restaurants a little busier. We took a stand at a food fair and met some promising people.\n"
    "What we ask is that you replace the 1,800 bottles free of charge, and that they reach us by the end of September. We do not want a refund, since our customers are waiting for the oil itself.\n"
    "We have worked together happily for many years and have no doubt that this will be put right. Please give our regards to everyone at the mill. Yours sincerely, Philippa Garside"
))

huodai = Desk("sealed huodai", "Chinese", Theme(
    "财务|财务/旧电脑拷来的|操作部|业务部|杂七杂八", "随手记|交接|备忘|草稿|未命名", "小邵|老贺|阿敏|彭姐",
    "茶水间|会议室|前台|楼道",
    "{person}说{thing}下午比较晒。|快递员在{thing}等了{n}分钟。|{person}在{thing}捡到一把伞。|这周有{n}个人夸{thing}的绿植。",
    "日期,值班,位置,纸杯", 2026,
), Style("{y}年{m}月{d}日|{y}-{m:02}-{d:02}", "", ",.", "请核对无误后安排付款。|发票随后寄出。|如有异议请联系调度。|费用已含过路费。"))
tuoche = huodai.papers("财务/拖车费账单", [
    "拖车费账单\n车队：{who}\n客户：远帆货代\n账单号：{no}\n开单日期：{date}\n进港港口：{tag}\n运费 {net} 元，杂费 {tax} 元\n应付合计：{sum} 元",
    "麻烦结一下费用\n彭姐您好：\n送{tag}港的柜子已经进港，连杂费一共{sum}元，单号{no}，{date}开的单。\n{who}",
    "调度微信转来\n{who}发来账单{no}（{date}），港口是{tag}，总共要付{sum}元。",
], (1200, 8600), (
    "账单 新.docx;*骏驰*运输;宁波;4|结费用.eml;*鸿途*物流;上海;4|微信 转存.txt;*顺岳*车队;宁波;5|账单 (2).docx;*凯旋达*运输;太仓;5|"
    "转发 费用.eml;*瑞骐*物流;宁波;6|小邵记的.md;*邦捷*车队;上海;6"
))
