"""Writing and mending site files: drafting, repair, the workbench and previews."""
