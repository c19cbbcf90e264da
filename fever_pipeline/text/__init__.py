"""Plain text: its normal forms, sentences, mentions and statements."""
