"""Files that Workbench writes: models, projects and tables."""
