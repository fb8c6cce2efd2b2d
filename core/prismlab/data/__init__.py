"""Files in and out, samples and downloads."""
