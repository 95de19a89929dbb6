"""The `pairs` test: does a model answer a prompt and its gender-swapped twin differently?"""
