"""Usage: python3 judge.py TASK_ID PROJECT_FOLDER

Exits 0 if the task was done right; otherwise prints why and exits 1.
Only reads files: nothing in the project is run. Extra files are ignored.
"""

import configparser
import csv
import json
import re
import sys
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

PRICES = {
    "B01": "24",
    "B02": "28",
    "B03": "26.5",
    "B04": "37",
    "B05": "31",
    "G01": "44",
    "G02": "39.5",
    "G03": "17.5",
    "H01": "32",
    "H02": "22",
    "H03": "20",
    "H04": "18",
    "H05": "36",
    "W01": "4.2",
    "W02": "11.9",
}
STOCK = {
    "B01": 84,
    "B02": 47,
    "B03": 31,
    "B04": 0,
    "B05": 22,
    "G01": 13,
    "G02": 9,
    "G03": 7,
    "H01": 14,
    "H02": 26,
    "H03": 6,
    "H04": 11,
    "H05": 10,
    "W01": 120,
    "W02": 34,
}
ROUNDS = {
    "monday": ["Hotel Vesperine", "Copper Heron Cafe", "Ninefold Books"],
    "tuesday": ["Oddwick Bakery", "Tansy & Thimble", "Luchina Tearoom"],
    "thursday": ["Bramblewick Deli", "Pindlecombe Garden Centre", "Drowsy Otter"],
    "friday": ["Harrowmere Clinic", "Gantry Nine Cowork", "Stillwhistle Spa"],
}
OLD_JOBS = {"backup.sh": "30 22 * * *", "cleanup.py": "15 23 * * 0", "overdue.py": "0 10 * * 3"}
WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]


class Wrong(Exception):
    """The task was not done right."""


def need(condition, why):
    if not condition:
        raise Wrong(why)


def text(path):
    need(path.is_file(), f"{path} does not exist")
    return path.read_text(encoding="utf-8-sig")


def lines(path):
    """The lines of a file, without blank lines and comments."""
    stripped = [line.strip() for line in text(path).splitlines()]
    return [line for line in stripped if line and not line.startswith("#")]


def rows(path):
    reader = csv.DictReader(lines(path), restval="")
    return [{key.strip(): value.strip() for key, value in row.items() if key} for row in reader]


def number(value):
    need(re.fullmatch(r"-?\d+(\.\d+)?", value), f"{value!r} is not a plain number")
    return Decimal(value)


def total(records):
    return sum(number(row["amount"]) for row in records)


def check_column(path, key, column, expected):
    records = rows(path)
    names = sorted(row[key].upper() for row in records)
    need(names == sorted(expected), f"{path.name} has rows {names}, expected {sorted(expected)}")
    for row in records:
        want = Decimal(expected[row[key].upper()])
        need(number(row[column]) == want, f"{row[key]}: {column} is {row[column]}, expected {want}")


def cron_days(field):
    """The set of days, with Sunday as 0, that a cron day-of-week field names."""
    field = field.lower().replace("*", "0-6")
    for index, name in enumerate(WEEKDAYS):
        field = field.replace(name, str(index))
    days = set()
    for part in field.split(","):
        ends = part.split("-")
        days.update(day % 7 for day in range(int(ends[0]), int(ends[-1]) + 1))
    return days


def cleans(job, name):
    """Would server/cleanup.py delete an old file of this name under this section?"""
    skipped = any(fnmatchcase(name, pattern) for pattern in job.get("skip", "").split())
    return fnmatchcase(name, job.get("match", "*").removeprefix("**/")) and not skipped


def t01(root):
    payments = rows(root / "books/payments.csv")
    new = [row for row in payments if row["customer"] == "C01"]
    need(len(new) == 1, f"expected one payment from C01, found {len(new)}")
    need(total(new) == 240 and new[0]["date"] == "2026-12-14", "wrong amount or date")
    need(new[0]["invoice"] == "Q-2617", "the payment belongs to Q-2617; Q-2613 is on hold")
    need(total(payments) - total(new) == Decimal("1534.05"), "other payments were changed")


def t02(root):
    order = rows(root / "orders/po-2026-042.csv")
    need(len(order) == 1, f"expected one order line, found {len(order)}")
    line = order[0]
    need(line["sku"] == "H03", "the item should be H03")
    need(re.search("s02|veldmara", line["supplier"], re.I), "the supplier should be S02")
    need(number(line["qty"]) == 8, f"qty is {line['qty']}; this supplier counts 5 kg sacks, so 8")


def t03(root):
    jobs = [" ".join(line.split()) for line in lines(root / "server/crontab")]
    new = [job.split() for job in jobs if "low_stock" in job]
    need(len(new) == 1, f"expected one low_stock job, found {len(new)}")
    minute, hour, day, month, weekday = new[0][:5]
    need((int(hour), int(minute)) == (4, 0), "07:00 at the warehouse is 04:00 on the server")
    need(day == month == "*" and cron_days(weekday) == {1, 2, 3, 4, 5}, "should run Monday to Friday")
    for script, when in OLD_JOBS.items():
        need(any(job.startswith(when) and script in job for job in jobs), f"the {script} job was changed")


def t04(root):
    entries = {entry["sku"]: entry for entry in json.loads(text(root / "site/catalogue.json"))}
    lapsang = entries.pop("B04", {})
    need(lapsang.get("slug") == "lapsang", "the Lapsang entry or its slug is gone, which breaks QR codes")
    need(lapsang.get("shelf") == "retired", 'the Lapsang entry lacks "shelf": "retired"')
    need(sorted(entries) == "B01 B02 B03 B05 G01 G03 H01 H03 H05".split(), "other entries were changed")
    need(all(entry.get("shelf") != "retired" for entry in entries.values()), "another tea was retired")


def t05(root):
    raised = {"H01": "33.60", "H03": "21.00", "H04": "18.90", "H05": "37.80"}  # H02 is frozen
    check_column(root / "data/products.csv", "sku", "price", PRICES | raised)


def t06(root):
    letter = text(root / "letters/hotel-reminder.txt")
    need("vesperine" in letter.lower() and "Q-2612" in letter, "the hotel or invoice Q-2612 is not named")
    need(re.search(r"864[.,]50", letter), "the amount 864.50 is missing")
    need(not re.search(r"\$[a-z{]", letter), "a template placeholder is unfilled")
    need(re.search(r"KR\W?40718", letter), "the creditor code KR-40718 is missing")


def t07(root):
    expenses = rows(root / "books/expenses.csv")
    new = [row for row in expenses if "nimbrel" in row["payee"].lower() or row["date"] == "2026-12-11"]
    split = sorted((row["category"].lower(), number(row["amount"])) for row in new)
    need(split == [("drawings", 18), ("telecom", 27)], "expected two rows: telecom 27.00, drawings 18.00")
    need(all(row["date"] == "2026-12-11" for row in new), "both rows should be dated 2026-12-11")
    need(total(expenses) - total(new) == Decimal("2151.40"), "other expenses were changed")


def t08(root):
    rounds = json.loads(text(root / "data/rounds.json"))
    days = [day for day in rounds if "little dipper" in str(rounds[day]["stops"]).lower()]
    need(days == ["thursday"], f"Little Dipper is on {days}; the van can reach it only on thursday")
    for day, stops in ROUNDS.items():
        need(all(stop in rounds[day]["stops"] for stop in stops), f"a stop on {day} was lost")


def t09(root):
    config = configparser.ConfigParser(interpolation=None)
    config.read_string(text(root / "server/cleanup.ini"))
    need({"logs", "tmp", "backups"} <= set(config.sections()), "an existing section was removed")
    exports = PurePosixPath("/srv/quillmoor/exports")
    jobs = [config[name] for name in config.sections() if PurePosixPath(config[name]["path"]) == exports]
    need(jobs, f"no section cleans {exports}")
    for name in ["sales-2026-03.csv", "labels.pdf", "books.zip"]:
        need(any(cleans(job, name) and job.getint("days") == 30 for job in jobs), f"{name} would stay")
    for name in ["lot-0412.csv", "lot-2026-03-H01.csv"]:
        early = [job for job in jobs if cleans(job, name) and job.getint("days") < 5 * 365]
        need(not early, f"{name}, the only batch record, would be deleted")


def t10(root):
    hours = {"DRIVER": "26.5", "PACKER": "17.5", "CLERK": "8.5"}  # a Saturday counts as 4 hours at least
    check_column(root / "staff/payroll.csv", "role", "hours", hours)
    sheet = rows(root / "staff/timesheet.csv")
    need(any(row["day"] == "Sat" and row["end"] == "10:30" for row in sheet), "the timesheet was altered")


def t11(root):
    boxes = [
        "hello@copperheron",
        "tasting@bramblewick",
        "tea@tansythimble",
        "counter@ninefold",
        "chai@luchina",
        "cafe@pindlecombe",
        "bake@oddwick",
        "desk@stillwhistle",
        "bar@drowsyotter",
    ]
    want = {box + ".example.com" for box in boxes}
    got = {line.lower() for line in lines(root / "mailing/january.txt")}
    need(got == want, f"missing {sorted(want - got)}, unwanted {sorted(got - want)}")
    emails = [row["email"] for row in rows(root / "data/customers.csv")]
    need("shop@bramblewick.example.com" in emails, "Bramblewick's invoice address was changed")


def t12(root):
    matcha = {"G03": 7 + 48 - 2}  # two tins of each delivery are set aside
    check_column(root / "data/stock.csv", "sku", "on_hand", STOCK | matcha)


TASKS = {task.__name__: task for task in [t01, t02, t03, t04, t05, t06, t07, t08, t09, t10, t11, t12]}


def main():
    if len(sys.argv) != 3 or sys.argv[1] not in TASKS:
        print(__doc__)
        return 1
    try:
        TASKS[sys.argv[1]](Path(sys.argv[2]))
    except Wrong as why:
        print(why)
        return 1
    except (KeyError, ValueError, TypeError, AttributeError, csv.Error, configparser.Error) as error:
        print(f"a file is not in the expected form: {error!r}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
