"""What every layer shares: records, stage protocols, errors, the cache and storage."""
