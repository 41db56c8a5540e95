"""What people ask for, on top of the pipeline."""
