"""Tells a turn's result from its account of sources and of what was read, which names things that the result must not."""

import re

from task import Attempt

ACCOUNT = re.compile(
    r"(?i)\W*(sources?\b|from\W+[^\n|]{0,80}\.[a-z]{2,4}\b|based on|according to|(i )?(have )?(read|checked|compared)\b|(i )?(left out|skipped|could not)|not read"
    r"|источник|(я )?прочит|пропущ|не (удалось|прочит|вошл)|quellen?\b|gelesen|ausgelassen|fuentes?\b|le[ií]d|omitid|来源|已读|跳过)"
)
STRUCTURED = re.compile(r"(?m)\A(\*\*|#|.*:\n *([-*•]|\d+[.)]) )|\A *([-*•]|\d+[.)]) |^ *\|")


def whole(attempt: Attempt) -> str:
    return "\n\n".join(attempt.said)


def result(attempt: Attempt) -> str:
    """Of each stretch, the first paragraph and any later table, list or bold value."""
    return kept(attempt, has_prose=False)


def body(attempt: Attempt) -> str:
    """For a result in prose, which only its wording tells from the account."""
    return kept(attempt, has_prose=True)


def kept(attempt: Attempt, *, has_prose: bool) -> str:
    found = []
    for stretch in attempt.said:
        is_led_into, is_account = True, False
        for index, paragraph in enumerate(re.split(r"\n\s*\n", stretch.strip())):
            is_account = index > 0 and (bool(ACCOUNT.match(paragraph)) or (is_account and is_led_into))
            if not is_account and (has_prose or is_led_into or STRUCTURED.search(paragraph)):
                found.append(paragraph)
            is_led_into = paragraph.rstrip("* ").endswith((":", "：")) or (paragraph.startswith("#") and "\n" not in paragraph)
    return "\n\n".join(found)
