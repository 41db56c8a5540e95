"""What the rule workbench does: tries a text on pages, judges it, and saves it."""
