"""How the questions to report are put. Do not read this while tuning."""

from report_folders import BAKERY, TUTOR
from task import Task
from xquad import Library, questions

ENGLISH = Library(
    "en", BAKERY, "Quiz night|Quiz night/Sources|Clippings", 110,
    ["{}", "{}", "{}", "Settle an argument for us. {}", "Could you look this up for me? {}", "{} shoud be somewhere in here", "remind me - {}",
     "Sorry to bother you. {}", "{} No need for an essay."],
    ["Do any of my documents answer this? {}", "Using just the stuff I've got stored here, tell me: {}"],
)
RUSSIAN = Library(
    "ru", TUTOR, "Кругозор|Кругозор/Доклады", 50,
    ["{}", "слушай, вопрос. {}", "{} Поищи у меня в материалах.", "Не могу вспомнить. {} Заранее спасибо!"],
    ["{} Ответь только по файлам из этой папки."],
)


def tasks() -> list[Task]:
    return questions("report", 1, [ENGLISH, RUSSIAN])
