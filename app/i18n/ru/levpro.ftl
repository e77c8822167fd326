## Words that many parts use

cancel = Отмена
save = Сохранить
open = Открыть
close = Закрыть
delete = Удалить
remove = Убрать
dismiss = Скрыть
cut = Вырезать
copy = Копировать
paste = Вставить
select-all = Выделить всё
clear = Очистить
try-again = Повторить
optional = Необязательно
automatic = Авто
nothing-found = Ничего не найдено
megabytes = { $amount } МБ
gigabytes = { $amount } ГБ
milliseconds = { $amount } мс
seconds = { $amount } с
thousands = { $amount } тыс.
tokens =
    { $count ->
        [one] { $count } токен
        [few] { $count } токена
       *[other] { $count } токенов
    }
amount-of = { $done } из { $total }

## Commands

new-chat = Новый чат
new-chat-in-project = Новый чат в проекте
open-folder = Открыть папку
search-chats = Поиск по чатам
attach = Прикрепить файлы
switch-agent = Переключить: ассистент или планировщик
regenerate = Ответить заново
rename-chat = Переименовать чат
pin-chat = Закрепить
unpin-chat = Открепить
export-docx = Экспорт в Word
export-pdf = Экспорт в PDF
export-markdown = Экспорт в Markdown
export-json = Экспорт в JSON
delete-chat = Удалить чат
settings = Настройки
manage-models = Управление моделями
manage-servers = Управление серверами
unload-model = Выгрузить модель
toggle-sidebar = Показать или скрыть боковую панель
theme = Тема
theme-system = Системная
theme-light = Светлая
theme-dark = Тёмная
language = Язык
zoom = Масштаб
zoom-in = Увеличить масштаб
zoom-out = Уменьшить масштаб
zoom-reset = Обычный масштаб
open-logs = Открыть журналы
data-folder = Папка данных
palette = Все команды
palette-hint = Введите команду, проект или чат

## The top bar

untitled-chat = Чат без названия
choose-model = Выбрать модель
getting-model = Загрузка модели… { $percent }%
model-none = пока не выбрана
model-remote = работает на сервере
model-unloaded = загрузится со следующим сообщением
model-loading = загружается
model-ready = загружена

## The sidebar

search-hint = Поиск
projects = Проекты
pinned = Закреплённые
chats = Чаты
copy-path = Копировать путь
open-in-app = Открыть в своей программе
close-preview = Закрыть файл
earlier-lines = Предыдущие строки
later-lines = Следующие строки
rows-shown = Показано строк: { $shown } из { $total }
files = Файлы
today = Сегодня
yesterday = Вчера
last-week = Последние 7 дней
last-month = Последние 30 дней
earlier = Ранее
actions-for = Действия: { $name }
fold = Свернуть { $name }
unfold = Развернуть { $name }
edit-instructions = Инструкции проекта
show-folder = Открыть в проводнике
locate-folder = Найти папку
remove-project = Убрать проект

## The first run, and an empty chat

first-run-title = Добро пожаловать в LevPro
first-run-about = Для начала нужна модель. Она работает на этом компьютере, и ваши чаты остаются здесь.
recommended = Рекомендуем для этого компьютера
model-facts = Загрузка { $size } · лицензия { $licence }
download-and-start = Скачать и начать
on-this-computer = Уже на этом компьютере
other-ways = Или выберите свою
other-models = Другие модели
welcome-title = Над чем поработаем?
welcome-about = Модель читает файлы, запускает код и ищет в документации.
welcome-project = Модель читает и правит эти файлы. Правки можно отменить.
suggest-overview = Что лежит в этой папке?
suggest-summary = Кратко перескажи { $name }
suggest-chart = Построй график по { $name }
suggest-code = Объясни, что делает { $name }
suggest-sort = Разложи файлы по папкам по типу
suggest-folder = Открыть папку, чтобы работать с её файлами
suggest-file = Прикрепить PDF, документ или таблицу
drop-here = Перетащите сюда файлы или папку

## The composer

message = Сообщение
composer-hint = Спросите о чём угодно
composer-hint-project = Спросите об этой папке. @ — упомянуть файл
send = Отправить
send-queued = Отправить после этого ответа
stop = Остановить
remove-attachment = Убрать { $name }
assistant = Ассистент
assistant-about = Читает, правит, запускает код
planner = Планировщик
planner-about = Только читает и планирует
pin-server = Закрепить сервер в этом чате
server-pinned = Закреплён в этом чате
server-automatic = Включается по необходимости
server-removed = Отключён в этом чате
context-used = Токенов в контексте: { $used }
context-used-of = Токенов в контексте: { $used } из { $size }
folder-moved = Папка проекта не найдена
folder-moved-about = По пути { $path } ничего нет. Если папку переместили или переименовали, укажите её, и чаты перейдут к ней.

## The transcript

stage-loading = Загружаем модель…
stage-searching = Поиск по папке…
stage-routing = Выбираем инструменты…
stage-starting = Запускаем инструменты…
stage-reading = Читаем…
stage-working = Читаем { $current } из { $total }…
stage-writing = Пишем…
stage-writing-call = Пишет вызов: { $action }…
stage-queued = Ждёт окончания другого ответа…
open-source = Показать { $path }
enlarge = Увеличить картинку
enlarged = Увеличенная картинка
reply-actions = Копировать или экспортировать
copy-formatted = Копировать с оформлением
copy-markdown = Копировать как Markdown
copy-cells = Копировать таблицу как ячейки
seconds-left = ещё около { $seconds } с
minutes-left = ещё около { $minutes } мин
reading-ahead = Готовим модель: { $left }
folder-given = Из папки
thinking-now = Размышляет…
reasoning = Размышления
copy-code = Копировать код
copy-reply = Копировать ответ
copy-message = Копировать сообщение
edit-message = Изменить сообщение
edited-message = Изменённое сообщение
send-as-branch = Отправить новой веткой
previous-branch = Предыдущая ветка
next-branch = Следующая ветка
show-all = Показать целиком
show-less = Свернуть
continue = Продолжить
to-latest = К последнему сообщению
reply-cut = Обрезан по длине
reply-stopped = Остановлен
reply-interrupted = Прерван
tokens-per-second = { $amount } ток./с
tokens-in-out = Прочитано токенов: { $read } (из кэша { $reused }). Написано: { $written }.
first-token = Первый токен через { $time }.
image-unreadable = Это изображение не удаётся показать.
files-changed =
    { $count ->
        [one] Изменён { $count } файл
        [few] Изменено { $count } файла
       *[other] Изменено { $count } файлов
    }
files-in-folder = файлов: { $count }
files-more = и ещё { $count }
files-unrecorded = Нельзя отменить: { $files }
files-cut = Папка очень большая, поэтому изменений в её глубине здесь может не быть.
replacing-title = Сначала откатить изменения?
replacing-about =
    { $count ->
        [one] Прежний ответ изменил { $count } файл.
        [few] Прежний ответ изменил { $count } файла.
       *[other] Прежний ответ изменил { $count } файлов.
    }
replacing-undo = Откатить
replacing-keep = Оставить
files-restored =
    { $count ->
        [one] Восстановлен { $count } файл
        [few] Восстановлено { $count } файла
       *[other] Восстановлено { $count } файлов
    }
undo = Отменить
redo = Вернуть

## Tool calls

tool-read = Чтение
tool-write = Запись
tool-edit = Правка
tool-move = Перемещение
tool-search = Поиск файлов
tool-create-folder = Создание папки
tool-inspect = Сведения о файле
tool-list = Список файлов
tool-python = Запуск кода на Python
tool-shell = Запуск скрипта оболочки
tool-install = Установка библиотеки
tool-uninstall = Удаление библиотеки
tool-lint = Проверка кода
tool-create-env = Подготовка Python
tool-env-status = Проверка окружения Python
tool-search-documents = Поиск в документах
tool-query-table = Запрос к таблице
tool-chart = Построение графика
tool-save-chart = Сохранение графика
tool-find-library = Поиск библиотеки
tool-docs = Поиск в документации
tool-result = Результат
tool-image = Изображение, созданное инструментом
call-waiting = Ждёт вашего решения
call-cancelled = Отменено
call-failed = Ошибка · { $time }
call-refused = Не разрешено
call-denied = Отклонено
set-server-key = Указать ключ { $name }
save-as = Сохранить как
save-file = Сохранить { $name }
saved-as = Сохранено: { $path }
show-in-folder = Показать в папке

## Approval

approval-title = { $action }: разрешить?
approval-source = Модель вызывает инструмент «{ $tool }» сервера «{ $server }».
approval-chat = Запрос из чата «{ $name }».
approval-more = Поместилось не всё. Прокрутите, чтобы прочитать остальное.
deny = Отклонить
allow-once = Разрешить один раз
allow-always = Разрешать всегда
allow-command = Всегда разрешать эту команду в этом проекте
allow-always-about = «Разрешать всегда» относится ко всему, что делает «{ $server }», во всех чатах и проектах, пока вы не отзовёте разрешение в настройках.
allow-always-code = «Разрешать всегда» относится к любым правкам и любым командам без сети во всех чатах и проектах, пока вы не отзовёте разрешение в настройках.
allow-always-sandbox = «Разрешать всегда» относится к запуску любого кода и установке известных пакетов во всех чатах и проектах, пока вы не отзовёте разрешение в настройках.
protection-unknown-package = «{ $package }» не входит в число известных пакетов, и вы его не называли. Под свободным именем пакет может выложить кто угодно.
protection-full = Полная защита. Код работает с копией папки и не имеет доступа к сети. Затем его изменения применяются, и их можно отменить.
protection-reduced = Неполная защита. Код работает с копией папки и не имеет доступа к сети. Затем его изменения применяются, и их можно отменить. Он может менять права ваших файлов.
protection-install = Этот шаг обращается к сети, чтобы скачать пакет в песочницу.
protection-none = Без изоляции. Этот вызов может сделать всё, что доступно его серверу.
protection-unavailable = На этом компьютере изоляция не работает, поэтому код не запустится. Установите bubblewrap.
approval-many-files = Изменить файлы ({ $count })?
approval-unnamed-files = Изменить файлы, которых вы не называли?
approval-files = Файлы
approval-long-job = Это займёт около { $minutes } мин. Продолжить?
protection-long-job = Пока файлы читаются, ничего не меняется. Остановить можно в любой момент, прочитанное сохранится.
protection-many-files = Пока ничего не изменено. Если разрешить, всё можно будет отменить.
protection-obeyed = Программы сами следуют файлу { $file }, поэтому его изменение может запустить код или повлиять на модель.

## Other dialogs

path = Путь
path-about = Введите путь, выберите папку через «Обзор» или перетащите её в окно.
path-no-picker = Окно выбора файлов недоступно. Введите или вставьте путь.
path-replaces = Если такой файл уже есть, он будет заменён.
browse = Обзор…
recent-folders = Недавние папки
where-is = Где теперь папка { $name }?
attach-verb = Прикрепить
chat-title = Название
instructions-for = Инструкции для { $name }
instructions-about = Модель читает их в каждом чате проекта. Они хранятся в папке, в файле instructions.md или AGENTS.md.
instructions-hint = Например: сохраняй стиль существующего кода.
project-instructions = Инструкции проекта
delete-named = Удалить «{ $name }»?
remove-named = Убрать проект «{ $name }»?
delete-chat-about = Сообщения, все их ветки и песочница со всеми файлами, созданными в этом чате, будут удалены навсегда.
delete-project-chat-about = Сообщения и все их ветки будут удалены навсегда, а правки из этого чата нельзя будет отменить. Файлы проекта останутся как есть.
remove-project-about = Его чаты ({ $chats }) и папка .sandbox будут удалены навсегда. Остальные файлы в папке не изменятся.
remove-model-about = Файл модели будет удалён, освободится { $size }. Чаты останутся.
open-home = Открыть домашнюю папку?
open-home-about = В { $path } находится ваша домашняя папка. Модель сможет читать и менять ваши личные файлы. Безопаснее открыть папку поменьше.
open-anyway = Всё равно открыть
endpoint = Сервер API
endpoint-title = Подключение к серверу API
endpoint-about = Любой сервер, совместимый с OpenAI: Ollama, llama-server, vLLM. Ваши сообщения и файлы будут отправляться на него.
endpoint-url = Адрес, с /v1 на конце
endpoint-model = Модель
endpoint-model-hint = Первая из списка сервера
endpoint-key = Ключ API
connect = Подключить

## Settings

page-general = Общие
page-models = Модели
page-generation = Генерация
page-servers = Серверы
page-grants = Разрешения
page-agents = Агенты
page-serving = Локальный API
serving = Дать модель другим программам
serving-about = Через API OpenAI и Anthropic, пока открыто это окно. Ваши чаты идут первыми.
port = Порт
port-range = Введите число от 0 до 65535.
serving-for-programs = Укажите это в программе
serving-address = Адрес
serving-key = Ключ
serving-line = Строка для терминала
serving-limits = Подключиться могут только программы этого компьютера. Они получают модель, но не ваши инструменты, файлы и чаты.
copy-named = Копировать: { $name }
server-key = Ключ API { $name }
server-key-about = { $about } Его запросы уходят с этого компьютера. Ключ повышает лимиты.
key-hint = Вставьте ключ
key-hint-saved = Вставьте другой ключ для замены
key-saved = Ключ сохранён.
clear-key = Удалить ключ
appearance = Внешний вид
data-stays = Чаты, модели и настройки хранятся в { $path }. Телеметрии нет.
your-models = Ваши модели
model-file = Файл GGUF
runs-in = { $size } · работает только через { $app }
found-in = { $size } · найдена в { $app }
in-use = Выбрана
use-model = Выбрать
use-named = Выбрать { $name }
delete-model = Удалить { $name }
listed-models = Другие модели
download-named = Скачать { $name }
look-up = Найти
from-hub = Поиск на Hugging Face
hub-query = Модель или репозиторий
hub-query-hint = Название модели или владелец/репозиторий
back-to-found = Назад к найденному
files-of = Файлы { $name }
downloads = Загрузок: { $count }
speed = Здесь около { $amount } ток./с
speed-slow = Здесь медленно: около { $amount } ток./с
has-tools = инструменты
no-tools = не обучена инструментам
has-vision = видит картинки
no-vision = только текст
forget-model = Убрать { $name } из списка
forget-question = Убрать { $name } из списка?
forget-endpoint-about = Его адрес и ключ будут удалены, а все его модели исчезнут из списка. Чаты останутся.
page-storage = Хранилище
storage-about = Очистка не удаляет ни чаты, ни ваши собственные файлы.
clear-named = Очистить: { $name }
clear-question = Очистить раздел «{ $name }»?
stock-models-about = Скачанные модели и незавершённые загрузки.
stock-models-loss = Все скачанные модели будут удалены. Чтобы модель снова отвечала, её придётся скачать заново.
stock-cache = Кэш
stock-cache-about = То, что модели уже прочитали: с ним ответ начинается сразу.
stock-cache-loss = Следующий ответ в каждом чате начнётся позже. Ничего не пропадёт.
stock-index = Индекс
stock-index-about = Для поиска по вашим папкам.
stock-index-loss = Каждая папка будет проиндексирована заново, когда понадобится. Ничего не пропадёт.
stock-journals = Журналы отмены
stock-journals-about = Копии файлов, какими они были до изменений.
stock-journals-loss = Прежние изменения больше нельзя будет отменить, а файлы, удалённые моделью, пропадут навсегда. Фоновые задачи будут остановлены.
stock-sandboxes = Песочницы
stock-sandboxes-about = Пакеты Python и файлы чатов без проекта.
stock-sandboxes-loss = Файлы, созданные в чатах без проекта, будут удалены навсегда, как и папка .sandbox каждого проекта. Сначала сохраните нужное. Фоновые задачи будут остановлены.
fit-comfortable = Подходит
fit-tight = Впритык
fit-too-large = Не поместится
resume = Продолжить
pull-starting = Подключаемся…
pull-paused = Остановлено. Скачанное сохранено.
pull-waiting = Ждём другой процесс, который скачивает { $name }
pull-downloading = Скачиваем { $name }
pull-retrying = Повторим запрос к { $host } через { $seconds } с
pull-verifying = Проверяем { $name }
pull-converting = Преобразуем в { $name }
pull-installing = Устанавливаем { $name }
pull-fallback = Хаб не отдал { $refused }, поэтому вместо неё скачивается { $instead }.
generation-about = «Авто» подбирает значение под модель и этот компьютер.
thinking = Размышления
thinking-about = Точнее на сложных вопросах, но медленнее. Умеет не каждая модель.
folder-context = Поиск по папке
folder-context-about = Модель получает подходящие к сообщению части ваших файлов. Авто: только модель на этом компьютере.
lead-model = Вести модель
lead-model-about = Приложение проводит локальную модель через задачу по шагам. Авто: только маленькую.
switched-on = Вкл.
switched-off = Выкл.
context-size = Размер контекста
context-size-about = Сколько модель видит сразу. Больший контекст требует больше памяти.
temperature = Температура
temperature-about = Ниже — точнее, выше — разнообразнее.
top-p-about = Доля вероятных слов, из которых идёт выбор.
top-k-about = Число вероятных слов, из которых идёт выбор.
number-between = Введите число от { $low } до { $high } или оставьте поле пустым.
servers-about = Серверы дают модели инструменты. Каждый запускается, только когда нужен для задачи.
server-filesystem = Файлы
server-filesystem-about = Читает и правит файлы открытой папки.
server-sandbox = Песочница
server-sandbox-about = Запускает код на Python и скрипты в изоляции.
server-documents = Документы
server-documents-about = Ищет в документах, считает по таблицам, строит графики и создаёт файлы Word, Excel и PDF.
indexing-words = Индексация папки: { $percent }%
indexing-meaning = Индексация по смыслу: { $percent }%
server-context7-about = Ищет актуальную документацию библиотек.
server-not-installed = Не установлен
server-installing = Установка…
server-disabled = Выключен
server-ready = Готов
server-running = Работает
always-on = Всегда включён
allowed-always = Разрешено всегда
ask-again = Спрашивать снова
asks-first = Спрашивает перед действием
sends-data-out = Запросы уходят с этого компьютера
token-cost = Токенов в запросе: около { $count }
install = Установить
log-of = Журнал: { $name }
log-empty = Журнал пуст.
grants-about = Серверы и агенты, которым вы разрешили работать всегда. Они не спрашивают перед запуском.
no-grants = Постоянных разрешений пока нет.
revoke = Отозвать
agent-of-chat = Агент этого чата
own-instructions = Ваши инструкции для всех чатов
own-instructions-about = Инструкции проекта идут после этих.
own-instructions-hint = Например: отвечай кратко.

## Added servers

add-server = Добавить сервер
add-and-test = Добавить и проверить
edit-server = Изменить сервер
edit-named = Изменить { $name }
save-and-test = Сохранить и проверить
remove-server = Убрать { $name }
remove-server-named = Убрать сервер «{ $name }»?
remove-server-about = Его ключи, данные входа и разрешение будут удалены. Чаты и сама программа останутся.
server-name = Название
server-target = Команда или URL
server-target-hint = npx -y имя-пакета или https://example.org/mcp
server-command-about = Команда запускается с вашими правами. Добавляйте только то, чему доверяете.
server-url-about = Всё, что модель передаёт его инструментам, уходит на этот адрес.
server-purpose = Для чего он нужен
server-purpose-hint = Необязательно. Помогает выбрать сервер под задачу
server-variables = Переменные окружения
server-headers = Заголовки
server-folder = Папка запуска
add-variable = Добавить переменную
add-header = Добавить заголовок
pair-name = Имя { $number }
pair-value = Значение { $number }
pair-remove = Убрать строку { $number }
value = Значение
value-kept = Без изменений
more-options = Дополнительно
client-id = Идентификатор клиента OAuth
client-id-hint = Только если сервер не регистрирует приложения сам
client-secret = Секрет клиента OAuth
server-starting = Запуск…
server-failed = Ошибка
server-needs-sign-in = Нужен вход
test = Проверить
test-named = Проверить { $name }
testing = Проверяем…
test-passed = Проверка пройдена.
sign-in = Войти
sign-out = Выйти
signing-in = Завершите вход в браузере.
copy-sign-in-link = Копировать ссылку на страницу входа
log = Журнал
tools-of = Инструменты: { $name }
tool-count = Инструменты: { $count }
import = Импорт
import-title = Импорт серверов
import-installed = Из других приложений
import-file = Из файла
import-paste = Вставить текст
import-text = Конфигурация
import-text-hint = Весь mcp.json или фрагмент из README
import-read = Прочитать
import-looking = Ищем…
import-about = Отметьте серверы, которым доверяете. Их команды запускаются с вашими правами.
import-nothing = Серверы не найдены. Файлы Claude Desktop, Cursor, VS Code и LM Studio находятся сами; любой другой можно выбрать или вставить.
import-skipped = Прочитать удалось не всё.
import-added = Уже добавлен
import-disabled = Останется выключенным
import-dropped = Не переносится: { $keys }
import-from-project = Он пришёл вместе с проектом, и написать его мог кто-то другой.
import-count =
    { $count ->
        [0] Добавить
        [one] Добавить { $count } сервер
        [few] Добавить { $count } сервера
       *[other] Добавить { $count } серверов
    }

## What servers offer and ask

asking-server = Запрашиваем у сервера…
insert = Вставить
attach-from = Прикрепить из { $server }
resource = Ресурс
resource-hint = Фильтр или адрес
resource-template = Замените части в фигурных скобках.
more-resources = И ещё { $count }. Введите текст, чтобы сузить список.
call-progress = Ход выполнения
question-title = «{ $server }» спрашивает
question-form-about = Ответы получит этот сервер. Не вводите здесь пароли.
question-link-about = Проверьте адрес, прежде чем открывать.
send-answer = Отправить ответ
open-in-browser = Открыть в браузере
decline = Отказаться
field-missing = Это обязательное поле.
field-integer = Введите целое число.
field-like = Введите значение вида { $example }.
field-option = Выберите из предложенного.
field-short = Слишком коротко. Наименьшая длина: { $limit }.
field-long = Слишком длинно. Наибольшая длина: { $limit }.
field-few = Выберите не меньше { $limit }.
field-many = Выберите не больше { $limit }.
field-small = Наименьшее значение: { $limit }.
field-large = Наибольшее значение: { $limit }.

## Code

server-code = Код
server-code-about = Ищет по коду, находит и переименовывает символы, запускает команды проекта.
tool-grep = Поиск текста
tool-outline = Структура файла
tool-definition = Поиск определения
tool-references = Поиск использований
tool-language-servers = Проверка языковых серверов
tool-rename = Переименование
tool-undo = Отмена правки
tool-redo = Возврат правки
tool-command = Запуск команды
tool-job = Управление задачей
show-place = Показать эту строку
lines-shown = Строки { $first }–{ $last } из { $total }
mention = Упомянуть в сообщении
job-running = Выполняется
stop-job = Остановить { $command }
no-output = Вывода пока нет.
language-servers = Языковые серверы
language-servers-state = Языковые серверы. { $language }: { $state }
language-server-stopped = Ждёт запроса
language-server-indexing = Индексация…
allowed-commands = Команды, которые запускаются без вопроса
allowed-commands-about = По одной в строке, точно как при запуске. Знак * в конце разрешает любые аргументы. Команда, которой нужна сеть, спрашивает всегда.
allowed-commands-hint = Например: cargo test *
approval-language-server = Запустить языковой сервер?
protection-language-server = { $command } может выполнять код этого проекта. У него нет сети, и он не может менять ваши файлы.
allow-in-project = Разрешить в этом проекте
protection-network = Этой команде нужна сеть. Она сможет отправить файлы проекта куда угодно.
protection-command = У команды нет сети, и менять она может только файлы этого проекта. Её изменения можно отменить везде, кроме игнорируемых папок.
protection-command-reduced = Неполная защита. У команды нет сети, но она может менять файлы этого проекта, включая .git. Её изменения можно отменить везде, кроме .git и игнорируемых папок.
protection-edit = Будут изменены файлы этого проекта. Правку можно отменить.

## Notices

notice-routing = Не удалось выбрать инструменты, поэтому в чате остаются прежние. { $cause }
notice-server = Ответ продолжится без сервера { $server }. { $cause }
notice-adopted = Сервер { $server } найден в mcp.json и сохранён выключенным. Включить его можно в настройках, в разделе «Серверы».
notice-comments-set-aside = mcp.json записывается заново для каждой задачи, поэтому ваш вариант с комментариями сохранён как { $path }.
notice-sandbox-kept = Папка { $path } оставлена: неизвестно, создал ли её LevPro. Если она не нужна, удалите её сами.
notice-set-aside = Повреждённый файл сохранён как { $path }, вместо него создан новый.
notice-settings = В настройках была ошибка ({ $cause }), поэтому их файл сохранён как { $path }. Всё, что удалось прочитать, осталось в силе.
notice-salvaged = Файл чатов был повреждён и сохранён как { $path }. Удалось прочитать чатов (возможно, не целиком): { $chats }.
notice-instructions = Инструкции проекта пропущены. { $cause }
notice-tools-ended = Модель слишком долго вызывала инструменты, поэтому её попросили ответить по тому, что уже есть.
notice-compacted = Чат перерос контекст, поэтому самые ранние сообщения ({ $turns }) модель видит только в кратком пересказе.
notice-results-dropped = Контекст почти заполнен, поэтому модель больше не видит старые результаты.
notice-calls-skipped = Число вызовов за один ход ограничено. Не выполнено: { $count }. Попросите продолжить.
notice-runaway = Ответ повторялся или не заканчивался, поэтому он остановлен.
notice-nothing-changed = Ни один файл не изменён.
notice-index-behind = Файлы, которых ещё нет в индексе и в поиске: { $files }. Индексация продолжится со следующим сообщением.
notice-folder-too-large = Папка очень большая, поэтому поиск идёт только по части файлов ({ $files }). Откройте папку поменьше.
notice-not-searched = Поиск по папке не выполнен. { $cause }
notice-read-in-part = Файл { $path } длинный, поэтому модель прочла только часть. Чтобы она прочла всё, попросите пересказ или все места на нужную тему.
notice-parts = { $name } не помещается в контекст и читается по частям ({ $parts }).
notice-table = { $name } — длинная таблица, поэтому модель видит первые строки, а с остальным работает через файл.
notice-tools-refused = Модель этого сервера API не умеет пользоваться инструментами и может только беседовать. Для работы с файлами выберите другую.
notice-parameter-refused = Сервер API не принимает параметр { $name }, поэтому запросы идут без него.
notice-prompt-cut = Похоже, сервер API обрезал запрос (осталось токенов: { $tokens }), и модель увидела только его часть. Увеличьте контекст на сервере (в Ollama это OLLAMA_CONTEXT_LENGTH).
notice-image = Эта модель не видит изображений, поэтому файл { $name } пропущен. Выберите другую или скачайте SmolVLM, которая опишет их для неё.
notice-gpu = Модель не запустилась на видеокарте и работает на процессоре.
notice-no-answer = Модель не ответила. Спросите иначе или выберите модель побольше.

## Problems

change-context = Изменить размер контекста
show-servers = Открыть серверы
problem-no-model = Модель не выбрана
remedy-no-model = Скачайте модель или подключите сервер API.
problem-model-file = Файл модели не подходит
remedy-model-file = Он отсутствует, повреждён или не поддерживается. Скачайте его заново или выберите другую модель.
problem-engine = Модель остановилась
remedy-engine = Повторите попытку. Если ошибка повторится, выберите модель поменьше.
problem-endpoint = Ошибка сервера API
remedy-endpoint = Проверьте, что он запущен, а адрес и ключ указаны верно.
problem-context = Сообщение слишком длинное
remedy-context = Сократите его или увеличьте размер контекста.
problem-folder = Не удаётся открыть папку
remedy-folder = Проверьте путь и убедитесь, что диск подключён.
problem-attachment = Не удаётся прочитать вложение
remedy-attachment = Прикрепите текст, CSV, PDF, DOCX или изображение.
problem-server = Ошибка сервера инструментов
remedy-server = Его журнал находится в настройках, в разделе «Серверы».
problem-download = Не удалось скачать
remedy-download = Проверьте название, сеть и свободное место, затем повторите.
problem-undo = Не удалось восстановить файлы
remedy-undo = Файл, изменённый после этого, не перезаписывается.
problem-storage = Папка данных недоступна
remedy-storage = Проверьте права доступа к ней и свободное место.
problem-request = Не получилось
remedy-request = Проверьте введённые данные и повторите.

## Agents

other-agents = Другие агенты
other-agents-about = Программы с протоколом ACP. С агентом можно общаться в чате, а локальная модель может поручать ему задачи. Агент работает с вашими правами и может отправлять прочитанное своему разработчику.
agents-absent = Не найдены на этом компьютере: { $names }.
agent-name = Имя другого агента
agent-command = Его команда
agent-command-hint = Его команда, например my-agent --acp
add-agent = Добавить
remove-agent-named = Убрать агента «{ $name }»?
remove-agent-about = Его команда, переменные и разрешение будут удалены. Чаты и сама программа останутся.
agent-installed = Установлен
agent-logged-in = Вход выполнен
agent-logged-out = Нужен вход
agent-modes = Режимы: { $names }
agent-mode = Режим
agent-usage = Последний сеанс: { $used } из { $size } токенов
agent-model = Модель
agent-model-of = Модель агента { $name }
agent-model-own = На выбор агента
agent-model-locked = Модель закреплена в настройках
agent-lock = Всегда использовать эту модель
agent-lock-of = Закрепить модель агента { $name }
agent-default = Получает поручения
agent-default-of = Поручать агенту { $name }
use-agent = Использовать в этом чате
use-agent-named = Использовать { $name } в этом чате
use-an-agent = Использовать агента
agent-settings = Настроить агентов…
agent-sharing = Серверы для агентов
agent-sharing-about = Вместе с сервером агент получает его ключи. После изменения начинается новый сеанс.
agent-share-code = Чтение и поиск кода (levpro)
agent-share-named = Передавать { $name }
agent-limits = Ограничения для агентов
limit-depth = Глубина поручений (0 — запрет)
limit-processes = Агентов одновременно
limit-idle = Минут простоя до остановки
limit-silence = Секунд молчания до остановки
limit-scan = Файлов для поиска изменений
agent-servers = серверы: { $names }
agent-no-servers = без серверов
agent-plan = План
plan-pending = Предстоит
plan-in-progress = В работе
plan-completed = Готово
open-child-chat = Открыть чат агента
delegated-from = Поручено из чата «{ $name }»
delegated-running = Задача выполняется в фоне.
delegated-files = Изменено: { $names }
delegate-command-about = Поручить задачу агенту
delete-child-chats = Чаты его поручений ({ $chats }) тоже будут удалены.
server-delegate = Поручения
server-delegate-about = Передаёт большую задачу более сильному агенту, например Cursor или opencode
server-needs-agent = Нужен агент
tool-delegate = Поручить агенту { $agent }
tool-read-job = Проверить поручение
tool-kill-job = Остановить поручение
stage-starting-agent = Запускаем агента…
stage-agent-working = Агент работает…
approval-agent = Агент «{ $agent }» просит разрешения.
protection-agent = Без изоляции. Агент сделает это сам, с вашими правами.
protection-agent-command = У команды нет сети, и менять она может только файлы этой рабочей папки.
protection-delegate = Без изоляции. Агент работает с вашими правами и может отправить задачу и ваши файлы своему разработчику. Этот чат он не видит.
notice-new-session = { $agent } начинает новый сеанс. { $cause }
notice-not-shared = Сервер { $server } не передан агенту. { $cause }
notice-servers-ignored = { $agent } не запустил сервер levpro: возможно, переданные серверы он не использует.
notice-no-model-choice = { $agent } не даёт выбрать модель и использует свою.
notice-scan-cut = Сравнивалась только часть файлов папки ({ $files }), поэтому список изменений может быть неполным.
notice-beyond-undo = Эти изменения нельзя отменить, потому что нет копий: { $files }
notice-changed-read-only = Файлы изменились, хотя { $agent } должен был только читать. Проверьте их или отмените изменения.
problem-agent = Ошибка агента
remedy-agent = Проверьте его в настройках, в разделе «Агенты».

## The web, pictures, skills and notes

server-web = Интернет
server-web-about = Ищет в интернете и читает страницы
tool-fetch = Чтение страницы
tool-web-search = Поиск в интернете
search-service = Поисковая служба
search-service-hint = Адрес вашего SearXNG или exa
search-service-none = Читает страницы, которые вы укажете. Для поиска нужен ваш SearXNG или Exa, которой не нужен ключ.
search-service-is = Запросы уходят в { $name }.
protection-unknown-address = Адреса { $url } не было ни в ваших сообщениях, ни на страницах. Всё, что в нём написано, уйдёт на этот сайт.
protection-private-address = { $url } находится на этом компьютере или в его сети.
protection-after-web = В этом чате есть текст из интернета, и это он мог велеть модели так поступить.
notice-described = Эта модель не видит изображений. Описание { $name } для неё ({ $by }): { $text }
notice-scans = Сканы, которые ещё не распознаны и не вошли в поиск целиком: { $files }. Для этого нужен Tesseract или модель со зрением; распознавание идёт между сообщениями.
notice-skill = Используется навык { $name }.
notice-noted = Заметка для этого проекта: { $note }
notice-noted-all = Заметка для всех чатов: { $note }
notice-recalled = Из ваших заметок: { $notes }
add-projector = Научить { $name } видеть изображения
page-skills = Навыки
skills-about = Навык объясняет модели, как выполнять задачи одного вида. Он используется, когда сообщение подходит под его описание или начинается с его /имени.
write-skill = Написать навык
add-skill = Добавить папку навыка
read-skill = Прочитать { $name }
your-skills = Ваши навыки
project-skills = Навыки этого проекта
project-skills-about = Они пришли вместе с папкой, поэтому, пока вы их не включите, вызываются только по имени. Изменённый навык снова выключается.
skill-name = Имя навыка
skill-description = Когда применять
skill-description-hint = Теми словами, какими вы стали бы просить
skill-instructions = Что делать
page-notes = Заметки
notes-about = Начните сообщение с «Запомни, что…» или «Запомни для всех чатов, что…». Заметка возвращается с теми сообщениями, к которым относится.
notes-for = Заметки для { $name }
notes-for-all = Заметки для всех чатов
notes-hint = По одной заметке в строке
save-named = Сохранить: { $name }
