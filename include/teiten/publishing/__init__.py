"""What goes out after a load: watches and exports."""
