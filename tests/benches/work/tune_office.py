"""The office tasks to tune on. Model-written."""

import checks as c
import office as o
import tune_folders
from task import Task, numbered


def tasks() -> list[Task]:
    sales = o.ledger("sales", 6000, ["North", "South", "East", "West"], [f"{name} {letter}." for name in ("Ana", "Raj", "Tom", "Mei") for letter in "BKLS"])
    buys = o.ledger("buys", 5000, ["Семена", "Удобрения", "Инструмент"], ["Агромир", "Садовод", "Усадьба"])
    files = tune_folders.studio() | {
        "Admin/sales.csv": o.american("Sales export", "Date,Region,Seller,Units,Revenue", sales),
        "закупки.csv": o.russian("Дата;Категория;Поставщик;Количество;Сумма", buys),
    }
    return numbered([
        ("table", files, ["What's the total revenue for the West in sales.csv?"], [o.figure(o.total(sales, lambda row: row.group == "West"))]),
        ("table", files, ["how many sales did we make in March 2030"], [o.figure(sum(f"{row.day:%Y%m}" == "203003" for row in sales))]),
        ("table", files, ["Which seller sold the most units?"], [c.says(o.leader(sales, lambda row: row.person, lambda row: row.count))]),
        ("table", files, ["Сколько всего мы потратили на удобрения по закупкам?"], [o.figure(o.total(buys, lambda row: row.group == "Удобрения"))]),
        ("table", files, ["What do all the sales come to?"], [o.figure(o.total(sales))]),
        ("table", files, ["Какое количество мы взяли у Садовода по файлу закупки.csv?"], [o.figure(sum(row.count for row in buys if row.person == "Садовод"))]),
        ("chart", files, ["Make a bar chart of revenue by region from sales.csv and save it as regions.png"], [o.made(r"regions\.png")]),
        ("letter", files, ["Write a short letter to Mr Okafor saying that the rent will be paid on 5 June. Save it as rent.docx"], [o.made(r"rent\.docx", "Okafor", "June")]),
        ("chart", files, ["Plot the monthly revenue from sales.csv into months.png"], [o.made(r"months\.png")]),
        ("letter", files, ["Составь письмо Ершовой о поставке семян 9 марта и сохрани как поставка.docx"], [o.made(r"поставка\.docx", "Ершов", "март")]),
        ("sheet", files, ["Переведи закупки.csv в Excel"], [o.made(r"закупки\.xlsx", "Агромир", "Поставщик")]),
    ], "o")
