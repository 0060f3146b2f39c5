"""What methods are scored on. Each folder is a task family, and the modules here serve them all."""
