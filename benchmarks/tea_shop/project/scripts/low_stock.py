"""List products that have fallen below their reorder level."""

from decimal import Decimal

from common import rows

products = {row["sku"]: row for row in rows("data/products.csv")}
for row in rows("data/stock.csv"):
    if Decimal(row["on_hand"]) < Decimal(row["reorder_at"]):
        product = products[row["sku"]]
        print(f"{row['sku']}  {product['name']}: {row['on_hand']} {product['unit']} left")
