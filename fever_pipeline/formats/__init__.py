"""Claim, stage and gold files."""
