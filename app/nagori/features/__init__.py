"""Built-in features, each written against the interface a third party would use."""
