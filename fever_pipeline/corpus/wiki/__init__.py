"""A live MediaWiki as a corpus."""
