"""A node's camera: it reads frames, tracks faces and crops them."""
