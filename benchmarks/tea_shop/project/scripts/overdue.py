"""List overdue invoices. Usage: overdue.py [YYYY-MM-DD]"""

import sys
from datetime import date
from decimal import Decimal

from common import rows, settings

today = date.fromisoformat(sys.argv[1]) if len(sys.argv) > 1 else date.today()
grace = settings().getint("invoices", "grace_days")
names = {row["id"]: row["name"] for row in rows("data/customers.csv")}
payments = rows("books/payments.csv")
for row in sorted(rows("books/invoices.csv"), key=lambda row: row["due"]):
    paid = sum(Decimal(p["amount"]) for p in payments if p["invoice"] == row["invoice"])
    owed = Decimal(row["total"]) - paid
    late = (today - date.fromisoformat(row["due"])).days
    if owed > 0 and late > grace:
        print(f"{row['invoice']}  {names[row['customer']]}  {owed}  {late} days late")
