"""How much the sessions have used each note. The used ones keep their place in a full digest."""

from collections import defaultdict

from yamem.entries.notebook import Notebook
from yamem.markdown.dates import read_date
from yamem.markdown.kinds import EntryType
from yamem.search import where
from yamem.search.index import Order
from yamem.store.usage import days_of_use

#: A use counts half as much after this many days.
HALF_LIFE_DAYS = 120
MOST_REPORTS = 500


def use_scores(book: Notebook) -> dict[str, float]:
    """By id. To use an entry is to run or edit what it names, open it, repeat it or report on it."""
    today = book.store.today
    scores: dict[str, float] = defaultdict(float)
    for id, days in days_of_use(book.store).items():
        scores[id] = sum(n * 0.5 ** (max((today - day).days, 0) / HALF_LIFE_DAYS) for day, n in days.items())
    # Reports are in the files, so they count on every machine.
    for report in book.index.entries(where.type(EntryType.OUTCOME), Order.NEWEST_FIRST, MOST_REPORTS):
        weight = 0.5 ** (max((today - (read_date(report.date) or today)).days, 0) / HALF_LIFE_DAYS)
        scores[report.fields.get("of", "")] += -weight if report.fields.get("result") == "noise" else weight
    return dict(scores)
