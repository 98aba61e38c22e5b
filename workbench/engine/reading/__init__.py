"""How files, folders, archives, samples and downloads become a corpus."""
