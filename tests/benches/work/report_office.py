"""The office tasks to report. Model-written. See main.py before reading on."""

from random import Random

import checks as c
import documents
import office as o
from task import Files, Task, numbered


def tasks() -> list[Task]:
    freight = o.ledger("freight", 9000, ["Air", "Rail", "Road", "Sea"], ["Harlow", "Ibsen", "Juarez", "Kovac", "Lindt"])
    gifts = o.ledger("gifts", 5200, ["Library", "Roof", "Choir"], ["Card", "Cash", "Cheque"])
    repairs = o.ledger("repairs", 7000, ["Кровля", "Отопление", "Электрика", "Лифт"], ["Волков", "Зайцева", "Орлов"])
    rng = Random("office")
    files: Files = {f"Photos/DSC{number}.jpg": documents.photo(rng) for number in range(4100, 4130)} | {
        "Freight/shipments.csv": o.plain("shipped,mode,customer,pallets,charge", freight),
        "Charity/donations.csv": o.american("Gifts received", "Received,Fund,Method,Tickets,Amount", gifts),
        "Дом/ремонты.csv": o.russian("Дата;Вид работ;Мастер;Часы;Стоимость", repairs),
        "Charity/minutes.md": b"# Minutes\n\nThe fete moves to the vicarage garden.\n\n- Book the tent\n- Print the posters\n",
    }
    by_sea = [row for row in freight if row.group == "Sea"]
    return numbered([
        ("table", files, ["Add up the charges for everything that went by rail in shipments.csv"], [o.figure(o.total(freight, lambda row: row.group == "Rail"))]),
        ("table", files, ["how many shipments has Kovac had with us?"], [o.figure(sum(row.person == "Kovac" for row in freight))]),
        ("table", files, ["On average, how many pallets are in a sea shipment?"], [o.figure(sum(row.count for row in by_sea) / len(by_sea))]),
        ("table", files, ["Going by the shipments, which customer have we charged the most overall?"], [c.says(o.leader(freight, lambda row: row.person, lambda row: row.cents))]),
        ("table", files, ["What do all the donations come to?"], [o.figure(o.total(gifts))]),
        ("table", files, ["In donations.csv, how much came in for the roof during 2029?"], [o.figure(o.total(gifts, lambda row: row.group == "Roof" and row.day.year == 2029))]),
        ("table", files, ["count the cash donations over $4,000"], [o.figure(sum(row.person == "Cash" and row.cents > 400_000 for row in gifts))]),
        ("table", files, ["Во сколько обошлись все ремонты лифта?"], [o.figure(o.total(repairs, lambda row: row.group == "Лифт"))]),
        ("table", files, ["Сколько часов отработал Орлов по файлу ремонты.csv?"], [o.figure(sum(row.count for row in repairs if row.person == "Орлов"))]),
        ("table", files, ["Сколько ремонтов было в ноябре 2030 года?"], [o.figure(sum(f"{row.day:%Y%m}" == "203011" for row in repairs))]),
        ("chart", files, ["I'd like a pie of the donations per fund, in a file funds.png"], [o.made(r"funds\.png")]),
        ("letter", files, ["Напиши заявление на имя Соколовой об отпуске с 3 августа, в файл отпуск.docx"], [o.made(r"отпуск\.docx", "Соколов", "август")]),
        ("document", files, ["Turn minutes.md into a Word document"], [o.made(r"minutes\.docx", "vicarage", "posters")]),
        ("sheet", files, ["Put the pallets per customer from shipments.csv in pallets.xlsx"], [o.made(r"pallets\.xlsx", "Lindt", str(sum(row.count for row in freight if row.person == "Lindt")))]),
    ], "o")
