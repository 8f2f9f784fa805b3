"""The benchmark. docs/performance.md describes each figure."""
