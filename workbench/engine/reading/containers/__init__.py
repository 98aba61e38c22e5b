"""What holds files: archives, folders and downloads."""
