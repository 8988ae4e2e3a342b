"""Helpers shared by the scripts."""

import configparser
import csv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def rows(name):
    with open(ROOT / name, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def settings():
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(ROOT / "config/settings.ini", encoding="utf-8")
    return parser
