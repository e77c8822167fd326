"""How the questions to tune on are put."""

from task import Task
from tune_folders import DACHA, HOME
from xquad import Library, questions

ENGLISH = Library(
    "en", HOME, "Reading|Reading/Evening class|Saved articles", 70,
    ["{}", "{}", "{}", "quick one: {}", "Check my notes please. {}", "{} It's in one of the articles I saved.", "Hi! {} Thanks", "i forgot, {}", "{} Short answer pls"],
    ["According to my files: {}", "{} Only go by what's in this folder."],
)
RUSSIAN = Library(
    "ru", DACHA, "Почитать|Почитать/Из интернета", 35,
    ["{}", "Подскажи, пожалуйста: {}", "{} Где-то в статьях было.", "глянь в заметках. {}"],
    ["Что об этом сказано в моих документах? {}"],
)


def tasks() -> list[Task]:
    return questions("tune", 0, [ENGLISH, RUSSIAN])
