"""The tuned CPU runtime: encoders as ONNX graphs."""
