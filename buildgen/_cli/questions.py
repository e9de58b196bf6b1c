"""The commands that answer questions."""

import click

QUESTIONS: list[click.Command] = []
