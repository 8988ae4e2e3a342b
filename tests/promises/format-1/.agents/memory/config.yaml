format: 1
language: en
private_terms: [Zenith]
scopes:
  client/acme:
    recall_limit: 5
banks:
  team:
