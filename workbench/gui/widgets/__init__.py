"""Parts that know no experiment."""
