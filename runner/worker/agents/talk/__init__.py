"""How the built-in agents talk to a model. They reach it only through the run's gateway."""
