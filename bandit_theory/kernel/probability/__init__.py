"""The trusted rules about runs and expectations. docs/probability.md states each."""
