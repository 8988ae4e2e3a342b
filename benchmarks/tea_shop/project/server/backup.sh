#!/bin/sh
# Nightly archive of the project folder.
set -eu
target="/srv/quillmoor/backups/app-$(date +%F).tar.gz"
tar -czf "$target.part" --exclude=__pycache__ -C /srv/quillmoor app
gzip -t "$target.part"
mv "$target.part" "$target"
