"""Delete old files from the folders listed in cleanup.ini."""

import configparser
import time
from fnmatch import fnmatch
from pathlib import Path

config = configparser.ConfigParser(interpolation=None)
config.read(Path(__file__).with_name("cleanup.ini"), encoding="utf-8")
for name in config.sections():
    job = config[name]
    cutoff = time.time() - job.getint("days") * 86400
    for file in Path(job["path"]).glob(job.get("match", "*")):
        if any(fnmatch(file.name, pattern) for pattern in job.get("skip", "").split()):
            continue
        if file.is_file() and file.stat().st_mtime < cutoff:
            file.unlink()
