"""The original skill's config, read as our settings."""

from typing import Any

from yamem.markdown import keys

#: The original skill's config, and its git-ignored overrides.
OLD_CONFIGS = ("yamem.config.yaml", "yamem.local.yaml")


def translated(old: dict[str, Any]) -> dict[str, Any]:
    def nested(table: str, key: str) -> Any:
        return old[table].get(key) if isinstance(old.get(table), dict) else None

    tidies = keys.is_true(str(nested("optimization", "auto") or "true"))
    banks = [bank for bank in old.get("banks") or () if isinstance(bank, dict)]
    markers = [str(marker) for bank in banks for marker in bank.get("markers") or ()]
    new = {
        "enable": old.get("enable"),
        "home": str(nested("local", "path") or "").strip("./"),
        "commit": old.get("commit_on_update") or nested("local", "commit_on_update"),
        "diary_days": old.get("diary_read_days"),
        "tidy_days": nested("optimization", "interval_days") if tidies else "0",
        "private_terms": [term for marker in markers for term in marker.split("|")],
    }
    return {key: value for key, value in new.items() if value}
