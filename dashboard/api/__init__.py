"""The JSON API, the health check and the metrics."""
