"""Raw pages as WARC segments, with a manifest for each day."""
