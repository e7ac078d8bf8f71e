"""Parsing shell text into simple commands and their words."""
