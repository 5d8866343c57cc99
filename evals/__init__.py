"""Scenarios, their runner and its reports."""
