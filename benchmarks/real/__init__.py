"""The parts of `real_projects.py`. Each has a `measure` that yields what it observes in one repository."""
