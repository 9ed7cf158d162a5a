"""World books: which entries fire in a scene, and why."""
