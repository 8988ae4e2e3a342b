"""Every host and every hook event. A hook does not import this, because it loads all the hosts."""

from yamem.hosts import adapters

DIALECTS = {name: adapters.load(name) for name in adapters.HOSTS}
EVERY_HOST = DIALECTS | {name: adapters.load(name) for name in adapters.ASSISTANTS}
