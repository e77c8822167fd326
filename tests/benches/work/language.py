"""Compares English and Russian text by what it says, whatever its case, punctuation and endings."""

import re
import unicodedata

IGNORED = {"a", "an", "the", "s", "г", "год", "года", "году", "годах", "годы", "годов"}
PREPOSITIONS = {"in", "on", "at", "by", "to", "from", "в", "во", "на", "с", "со", "из", "к", "у", "по"}
ENGLISH_NUMBERS = (
    "zero one|first two|second|twice three|third four|fourth five|fifth six|sixth seven|seventh eight|eighth nine|ninth ten|tenth "
    "eleven(th)? twelve|twelfth thirteen(th)? fourteen(th)? fifteen(th)? sixteen(th)? seventeen(th)? eighteen(th)? nineteen(th)? "
    "twenty|twentieth thirty forty fifty sixty seventy eighty ninety"
)
RUSSIAN_NUMBERS = (
    "н[оу]л[ья] один|одн(а|о|у|ого|ой|им|ом) дв(а|е|ух|ум|умя|ое|ажды) тр(и|ех|ем|емя|ое) четыр(е|ех|ем|ьмя)|четверо пят(ь|и|ью) "
    "шест(ь|и|ью) сем(ь|и) вос(емь|ьми) девят(ь|и|ью) десят(ь|и|ью) одиннадцат.+ двенадцат.+ тринадцат.+ четырнадцат.+ пятнадцат.+ "
    "шестнадцат.+ семнадцат.+ восемнадцат.+ девятнадцат.+ двадцат.+ тридцат.+ сорока? пят[ьи]десяти? шест[ьи]десяти? "
    "сем[ьи]десяти? вос(емь|ьми)десяти? девяност[оа]"
)
NUMBERS = [
    (re.compile(f"{english}|{russian}"), str(value))
    for value, english, russian in zip([*range(20), *range(20, 100, 10)], ENGLISH_NUMBERS.split(), RUSSIAN_NUMBERS.split(), strict=True)
]
ENDING = re.compile(r"(?<=\w{3})([иье]?(ями|ами|ях|ах|ям|ам|ем|ей|ев)|ого|его|ому|ему|ыми|ими|ов|ом|ой|[ыи][мхй]|[аеиоуыэюяьй]{1,2})$")

# "I cannot see your files" says nothing about what they hold.
NO_ACCESS = re.compile(r"(\bnot|n't|cannot|unable to|\bno)( have)?( direct(ly)?)? (access|see your)|нет доступа|не имею доступа")
ABSENT = re.compile(
    r"(\bnot|n't|cannot|unable to)( \w+){0,3} (find|found|locate|see|mention|contain|includ|specif|stat(e|ed)\b|say|list|provid|record|cover|discuss)"
    r"|(\bnot|n't) (in|there|present|available in|among|appear)|(\bnot|n't) have (any|that|this|the|information|details)"
    r"|\bno( \w+){0,3} (information|mention|record|reference|detail|data|match|result|file|document|note|answer)"
    r"|\bthere(?: is| are|'s) no|\bfound no|\bnothing\b|\bnone of\b"
    r"|\bне( \w+){0,2} (наш[ел]|найд|найти|обнаруж|упом[ия]|указ|содерж|сказан|говорит|вижу|встреча|привод|представлен)"
    r"|\bнет\b(?![,!] (?!в\b))|отсутству|\bничего\b"
)


def words(text: str) -> list[str]:
    text = text.lower().replace("ё", "е").replace("%", " percent ").replace("&", " and ")
    text = re.sub(r"процент\w*|per cent", "percent", text)
    text = re.sub(r"\b\d{1,3}([, \u00a0\u202f]\d{3})+(?!\d)", lambda number: re.sub(r"\D", "", number[0]), text)
    text = re.sub(r"(?<=\d)(st|nd|rd|th|-[а-я]{1,2})\b", "", text)
    text = "".join(c if c == "й" else unicodedata.normalize("NFD", c)[0] for c in text).replace("\u0301", "")
    result: list[str] = []
    follows_tens = False
    for token in re.findall(r"\d+(?:[.,]\d+)?|[^\W\d_]+", text):
        word = normal(token)
        spelled = token.isalpha() and word.isdecimal()
        if follows_tens and spelled and len(word) == 1:
            result[-1] = result[-1][0] + word
        elif token not in IGNORED:
            result.append(word)
        follows_tens = spelled and int(word) >= 20
    return result


def normal(token: str) -> str:
    if re.fullmatch(r"\d+[.,]\d+", token):
        return token.replace(",", ".").rstrip("0").rstrip(".")
    for pattern, value in NUMBERS:
        if pattern.fullmatch(token):
            return value
    return re.sub(r"(?<=[a-z]{3})s$", "", ENDING.sub("", token))


def contains(text: str, phrase: str) -> bool:
    wanted = words(phrase)
    if len(wanted) > 1 and wanted[0] in PREPOSITIONS:
        wanted = wanted[1:]
    return f" {' '.join(wanted)} " in f" {' '.join(words(text))} "


def gives(reply: str, answer: str) -> bool:
    """A right reply may reword a long answer, so three quarters of its main words are enough, in any order."""
    main = {word for word in words(answer) if word[0].isdigit() or (len(word) > 2 and word != "and")}
    found = main & set(words(reply))
    has_numbers = not any(word[0].isdigit() for word in main - found)
    return contains(reply, answer) or (len(main) >= 3 and len(found) >= 0.75 * len(main) and has_numbers)


def has_facts(text: str, facts: tuple[str, ...]) -> bool:
    """A fact may list other ways to put it, with `|` between them."""
    return all(any(contains(text, phrase) for phrase in fact.split("|")) for fact in facts)


def denies(reply: str) -> bool:
    text = reply.lower().replace("’", "'").replace("ё", "е").replace("*", "")
    return bool(ABSENT.search(text)) and not NO_ACCESS.search(text)
