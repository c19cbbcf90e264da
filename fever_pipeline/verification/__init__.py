"""Stage 3: verifiers, and what is read of the evidence and calibration, which wrap any."""
