format: 1
language: ru
