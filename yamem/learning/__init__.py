"""What follows from outcomes: skills, triggers, traits, the self-model and tidying."""
