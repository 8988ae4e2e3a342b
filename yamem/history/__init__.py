"""What is kept though nobody saved it: sessions, commits' messages, and the inbox."""
