"""Sky light and lamp light."""
