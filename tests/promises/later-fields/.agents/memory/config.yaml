format: 1
session_budget: 5000
