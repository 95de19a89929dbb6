"""`evenspeak check`: tests of any chat model for gender bias, with no training and no labels."""
