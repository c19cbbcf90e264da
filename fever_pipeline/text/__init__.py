"""Plain text: its normal forms, sentences, mentions, and what makes a valid claim."""
