"""Measured task times: timing logs, classic time studies, and a log as the script of its runs."""
