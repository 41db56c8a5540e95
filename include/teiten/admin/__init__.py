"""Looking after a deployment: doctor, upkeep, import, rename and purge."""
