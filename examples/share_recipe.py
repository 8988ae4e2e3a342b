"""Two projects exchange a recipe through a bank, and the client's details stay behind."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from yamem import Memory

with tempfile.TemporaryDirectory() as folder:
    scratch = Path(folder)
    os.environ["XDG_CONFIG_HOME"] = str(scratch)  # keeps the approved URL out of your own settings
    bank = str(scratch / "recipes.git")
    subprocess.run(["git", "init", "--quiet", "--bare", bank], check=True)

    admin = Memory.open(shutil.copytree(Path(__file__).with_name("sysadmin"), scratch / "admin"))
    admin.bank_add("recipes", bank)
    admin.share("vpn", to="recipes", yes=True)
    admin.sync()

    colleague = Memory.init(scratch / "colleague/.agents/memory")
    colleague.bank_add("recipes", bank)
    print(colleague.recall("1С зависает через туннель").text)
