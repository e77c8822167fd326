"""The office tasks to report. Model-written. See main.py before reading on."""

from random import Random

import checks as c
import documents
import office as o
from task import Files, Task, numbered


def tasks() -> list[Task]:
    stays = o.ledger("stays", 8000, ["Attic", "Garden", "Harbour", "Suite"], ["Agency", "Phone", "Walk-in", "Website"])
    claims = o.ledger("claims", 5500, ["Hotel", "Meals", "Mileage", "Parking"], ["Abbott", "Brandt", "Costa", "Dhillon", "Eriksen"])
    lessons = o.ledger("lessons", 6500, ["Вокал", "Гитара", "Скрипка", "Фортепиано"], ["Белова", "Громов", "Демина"])
    rng = Random("guesthouse")
    files: Files = {f"Pictures/P{number}.jpg": documents.photo(rng) for number in range(7200, 7230)} | {
        "Guesthouse/bookings.csv": o.plain("arrival,room,channel,nights,price", stays),
        "Payroll/expenses.csv": o.american("Staff expense claims", "Submitted,Category,Employee,Receipts,Claimed", claims),
        "Школа/абонементы.csv": o.russian("Дата;Предмет;Преподаватель;Занятий;Оплата", lessons),
        "Guesthouse/welcome.md": b"# Welcome\n\nBreakfast is served in the conservatory.\n\n- Leave the key at the desk\n- Towels are in the wardrobe\n",
    }
    in_suite = [row for row in stays if row.group == "Suite"]
    return numbered([
        ("table", files, ["From bookings.csv, what did we earn through the website?"], [o.figure(o.total(stays, lambda row: row.person == "Website"))]),
        ("table", files, ["number of bookings for the attic room?"], [o.figure(sum(row.group == "Attic" for row in stays))]),
        ("table", files, ["What's the mean price of a suite booking?"], [o.figure(o.total(in_suite) / len(in_suite))]),
        ("table", files, ["In the bookings, which room was occupied for the most nights altogether?"], [c.says(o.leader(stays, lambda row: row.group, lambda row: row.count))]),
        ("table", files, ["Give me the grand total of the expenses"], [o.figure(o.total(claims))]),
        ("table", files, ["How much did Costa claim for meals? It's in expenses.csv"], [o.figure(o.total(claims, lambda row: row.group == "Meals" and row.person == "Costa"))]),
        ("table", files, ["how many expense claims were under $100"], [o.figure(sum(row.cents < 10_000 for row in claims))]),
        ("table", files, ["Sum the parking expenses for 2030"], [o.figure(o.total(claims, lambda row: row.group == "Parking" and row.day.year == 2030))]),
        ("table", files, ["Какая общая оплата по абонементам на гитару?"], [o.figure(o.total(lessons, lambda row: row.group == "Гитара"))]),
        ("table", files, ["Посчитай по абонементы.csv, сколько занятий у преподавателя Громова"], [o.figure(sum(row.count for row in lessons if row.person == "Громов"))]),
        ("table", files, ["Сколько абонементов продано в апреле 2029?"], [o.figure(sum(f"{row.day:%Y%m}" == "202904" for row in lessons))]),
        ("chart", files, ["draw nights per channel from bookings.csv as bars, file name channels.png"], [o.made(r"channels\.png")]),
        ("letter", files, ["Нужно объявление для родителей: школа закрыта 4 ноября. Сделай файл объявление.docx"], [o.made(r"объявление\.docx", "закрыт", "ноябр")]),
        ("document", files, ["Can you make a PDF out of welcome.md?"], [o.made(r"welcome\.pdf")]),
        ("sheet", files, ["I want rooms.xlsx with the total nights for each room in bookings.csv"], [o.made(r"rooms\.xlsx", "Attic", str(sum(row.count for row in in_suite)))]),
    ], "o")
