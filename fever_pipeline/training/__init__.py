"""Training the selector and the verifier. The only code that sees gold labels, beside scoring."""
