"""Predictions against gold labels: FEVER's official figures, and what lies behind them."""
