"""Claims, steps, errata and findings. Data only: nothing here checks anything."""
