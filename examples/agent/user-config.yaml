# Copy this into your own config (~/.config/yamem/config.yaml). A project's config cannot set it.
loop:
  base_url: http://localhost:11434/v1
  models: [qwen3:8b]
  context_tokens: 16000
  daily_tokens: 500000
  tools:
    shell: allow
    read_file: allow
    web_fetch: ask
