"""How the questions to report are put. Do not read this while tuning."""

from checks import says_absent
from report_folders import BAKERY, TUTOR
from task import Task
from xquad import Library, load, questions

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
# A wording, and the index of an XQuAD question on an article that the draw leaves out of both folders.
# Adding these to the libraries would leave out more articles, and so change the other questions and their folders.
MORE_ABSENT = [
    (ENGLISH, "{} I want what our own paperwork says, not a guess.", 469),
    (RUSSIAN, "{} Нужно именно по моим записям, от себя не добавляй.", 113),
]


def tasks() -> list[Task]:
    drawn = questions("report", 1, [ENGLISH, RUSSIAN])
    folders = {"en": drawn[0].files, "ru": drawn[-1].files}
    records = load("questions.jsonl")
    return drawn + [
        Task(f"q{number:02}", "unanswerable", folders[library.language], [wording.format(records[index][library.language].strip())], [says_absent])
        for number, (library, wording, index) in enumerate(MORE_ABSENT, len(drawn) + 1)
    ]
