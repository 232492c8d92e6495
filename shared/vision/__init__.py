"""Pictures: reading them, finding faces in them, and the model files that help."""
