"""The measurements behind docs/evidence.md. Each study is a module with a `measure` function."""
