"""What leaves this checkout: the sanitizer, banks and git sync."""
