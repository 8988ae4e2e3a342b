"""What the digest and the hooks say, for a memory whose `language` is `ru`. See `Store.say`.

A text of several lines is known by its first.
"""

_HEADINGS = {
    "## Rules": "## Правила",
    "## Pinned": "## Закреплено",
    "## Notices": "## Уведомления",
    "## Where you stopped ({})": "## На чём вы остановились ({})",
    "## Where work stopped ({})": "## На чём остановилась работа ({})",
    "## Other handoffs": "## Другие передачи дел",
    "## Work with no handoff ({})": "## Работа без передачи дел ({})",
    "## Focus": "## Фокус",
    "## Tasks": "## Задачи",
    "## Topics: before you act, open those that bear on the request (`yamem show NAME`)": (
        "## Темы: прежде чем действовать, откройте те, что относятся к просьбе (`yamem show ИМЯ`)"
    ),
    "## The user said (`yamem inbox keep|drop ID`)": "## Пользователь говорил (`yamem inbox keep|drop ID`)",
    "## New from teammates": "## Новое от коллег",
    "## Who you are": "## Кто вы",
    "## Other sessions": "## Другие сессии",
    "## Unfiled notes": "## Заметки без темы",
    "## Diary": "## Дневник",
    "## Save as you go": """## Сохраняйте по ходу работы
yamem remember "ЗАМЕТКА" --topic ИМЯ (для новой темы добавьте --description "ЧТО В НЕЙ; КОГДА ОТКРЫВАТЬ")
Для всех сессий: --rule. Остановить команду один раз: --guard "СЛОВА". Факт изменился: --supersedes ID.
Называйте команду или файл, цитируйте ошибку. Ищите и на языке заметок: yamem recall "СЛОВА"
yamem log "СОБЫТИЕ" · yamem task add "ЗАДАЧА" · В конце: yamem sleep "СДЕЛАНО" --next "ДАЛЬШЕ\"""",
    "## This memory is empty": """## Память пуста
В удобную паузу прочтите README и файлы сборки, предложите несколько долгоживущих фактов (как проверять,
как выкладывать, что не трогать) и спросите пользователя, какие оставить. Сохраните только их.""",
    "## This project has no memory": """## У этого проекта нет памяти
Сохраняйте только то, что верно во всех проектах пользователя: yamem remember --personal "ПРАВИЛО".
Если нужны заметки именно этого проекта, сначала выполните `yamem init --no-hosts`.""",
}
_DIGEST = {
    "Notes from earlier sessions. The user's words win.": "Заметки прошлых сессий. Слова человека важнее.",
    " The project's notes win over personal ones.": " Заметки проекта важнее личных.",
    "on {}": "в ветке {}",
    "scope {}": "область {}",
    "this branch": "эта ветка",
    "Done: {}": "Сделано: {}",
    "Next: {}": "Дальше: {}",
    "Your role: ": "Ваша роль: ",
    "- {}/ (topics: {})": "- {}/ (тем: {})",
    "reconstructed": "восстановлено по истории",
    "First asked": "Первая просьба",
    "Asked": "Просьба",
    "The agent last said": "Последний ответ агента",
    "Edited": "Изменены",
    "Still failing": "Всё ещё падает",
    "An agent": "Агент",
    " and {} more": " и ещё {}",
    " It edited {}.": " Правил {}.",
    "- {} is live, last seen at {:%H:%M}.{}": "- {} сейчас работает, последнее действие в {:%H:%M}.{}",
    "- {} stopped {} without a handoff.{}": "- {} остановился {} без передачи дел.{}",
    "Goal: {}": "Цель: {}",
    "Oldest open goal{}: {} [{}]": "Самая давняя открытая цель{}: {} [{}]",
    ", since {}": ", с {}",
    "The last session pressed for: {}": "Прошлая сессия настаивала: {}",
    "Pressure: {} [{}]": "Требует внимания: {} [{}]",
    "Weakness, corrected {} times{}: {} [{}]": "Слабое место, исправлений: {}{}: {} [{}]",
    "Traits (the user's request outranks them):": "Черты (просьба пользователя важнее):",
    "Not shown: {}.": "Не показаны: {}.",
    "Not shown: more notes (`yamem wake`).": "Показано не всё (`yamem wake`).",
    "Not shown: {} retired or of other scopes.": "Не показаны устаревшие и чужие записи: {}.",
}
_NOTICES = {
    "Files still being indexed: {}. `yamem recall` waits for them.": (
        "Файлов ещё индексируется: {}. `yamem recall` их дождётся."
    ),
    "At a pause, offer the user `yamem tidy` ({}).": "В паузе предложите пользователю `yamem tidy` ({}).",
    "A tidy ran by itself: {} The diary has the details [{}].": "Уборка прошла сама: {} См. дневник [{}].",
    "Notes filed: {}. Topics described: {}. Proposals: {}.": (
        "Разложено заметок: {}. Описано тем: {}. Предложений: {}."
    ),
    "- {} (in the topic that you opened) [{}]": "- {} (в открытой теме) [{}]",
    "Proposals from past sessions: {} (`yamem inbox`).": "Предложений из прошлых сессий: {} (`yamem inbox`).",
    "Ask the owner: the trait [{}] keeps pressing and nothing changes. Keep, reword or retire it? ({})": (
        "Спросите владельца: черта [{}] всё напоминает о себе, а ничего не меняется. Оставить её? ({})"
    ),
    "This project has a team memory that this checkout has not joined. Ask the user to run `yamem init`.": (
        "У проекта есть общая память, к которой эта копия не подключена. Попросите выполнить `yamem init`."
    ),
    "Sync is still running in the background.": "Синхронизация ещё идёт в фоне.",
    "Sync of {}: {}": "Синхронизация {}: {}",
    "Last sync of {}: {}": "Прошлая синхронизация {}: {}",
}
_HOOKS = {
    "yamem: this came up before. If it may have been decided there, read it before you act.": (
        "yamem: об этом уже шла речь. Если там могли что-то решить, прочтите, прежде чем действовать."
    ),
    ", later": ", позже",
    "- Commit, {}: {} (`yamem show {}`)": "- Коммит, {}: {} (`yamem show {}`)",
    '- Conversation, {}: "{}" (`yamem show {}`)': "- Разговор, {}: «{}» (`yamem show {}`)",
    '- A like error came in a conversation, {}: "{}" (what followed: `yamem show {}`)': (
        "- Похожая ошибка была в разговоре, {}: «{}» (что было дальше: `yamem show {}`)"
    ),
    "yamem: this may be about {}, whose notes are out of focus. If so: `yamem focus push SCOPE`.": (
        "yamem: возможно, речь о {}, а эти заметки вне фокуса. Если так: `yamem focus push ОБЛАСТЬ`."
    ),
    "To read or save its notes, run yamem in {}.": "Для работы с этими заметками запускайте yamem в {}.",
    "- It was under {0}: `yamem wake --scope {0}`.": "- Она шла в области {0}: `yamem wake --scope {0}`.",
    (
        "yamem cannot write to its memory, so it cannot let this through on a retry. "
        "The user must decide, in view of the note below."
    ): "yamem не может писать в память и не пропустит повтор. Пусть решит человек, с учётом заметки ниже.",
    "yamem: notes that may bear on this (`yamem show ID` opens one). The user's words win.": (
        "yamem: может пригодиться (целиком: `yamem show ID`). Слова пользователя важнее."
    ),
    "yamem: notes that may bear on this error (`yamem show ID` opens one).": (
        "yamem: может относиться к этой ошибке (целиком: `yamem show ID`)."
    ),
    "yamem stopped this once, so that you read the note below. If it is still right, run it again.": (
        "yamem один раз остановил это действие, чтобы вы прочли заметку. Если оно всё же нужно, повторите."
    ),
    "yamem: the focus is now {} (`yamem focus pop` goes back).": (
        "yamem: теперь в фокусе {} (вернуться: `yamem focus pop`)."
    ),
    'yamem: another scope has a lesson that may fit. To ask: `yamem recall --analogies "WORDS"`.': (
        'yamem: в другой области есть похожий урок. Спросить: `yamem recall --analogies "СЛОВА"`.'
    ),
}
_ABOUT_A_NOTE = {
    " … (`yamem show {}` has the rest)": " … (целиком: `yamem show {}`)",
    "compare [{}]": "сравните с [{}]",
    "bank {}": "банк {}",
    "by {}": "автор {}",
    "See [{}].": "См. [{}].",
    "It did not hold on {}.": "Не подтвердилось {}.",
    "Its source was wrong in {} of {} claims here.": "Источник здесь ошибался: {} из {}.",
    "Last checked on {}, good for {}.": "Проверено {}, срок годности {}.",
    "{} is gone.": "{} больше нет.",
    '{} no longer has "{}".': "В {} больше нет «{}».",
    "DUE {}": "СРОК {}",
    "OVERDUE since {}": "ПРОСРОЧЕНО с {}",
    "{0} {1}": "{1} {0}",  # a month and its day
}
_WORDS = """
rules=правила, pinned notes=закреплённые, unfiled notes=заметки без темы, topics=темы, tasks=задачи,
topics to describe or divide=темы без описания или слишком большие, entries to archive=записи для архива,
diary entries=записи дневника, proposals=предложения, notices=уведомления, teammates' changes=правки коллег,
personal=личное, private=только для вас, owner=исполнитель, blocker=ждёт, next=дальше, folder=папка,
IN PROGRESS=В РАБОТЕ, WAITING=ЖДЁТ, IDEA=ИДЕЯ, UNCONFIRMED=НЕ ПОДТВЕРЖДЕНО, CONTRADICTED=ПРОТИВОРЕЧИЕ,
CHANGED=ИЗМЕНИЛОСЬ, STALE=ДАВНО НЕ ПРОВЕРЯЛОСЬ, ASSUMED=ПРЕДПОЛОЖЕНИЕ, HYPOTHESIS=ГИПОТЕЗА, CLAIMED=СО СЛОВ,
UNCERTAIN=НЕТОЧНО, FAILED=НЕ СРАБОТАЛО, DOUBTED=ПОД СОМНЕНИЕМ, SUSPENDED=ПРИОСТАНОВЛЕНО,
RECHECK=ПЕРЕПРОВЕРИТЬ,
today=сегодня, Mon=пн, Tue=вт, Wed=ср, Thu=чт, Fri=пт, Sat=сб, Sun=вс, Jan=янв, Feb=фев, Mar=мар, Apr=апр,
May=мая, Jun=июн, Jul=июл, Aug=авг, Sep=сен, Oct=окт, Nov=ноя, Dec=дек
"""
RUSSIAN = _HEADINGS | _DIGEST | _NOTICES | _HOOKS | _ABOUT_A_NOTE
RUSSIAN |= (pair.strip().partition("=")[::2] for pair in _WORDS.split(","))
