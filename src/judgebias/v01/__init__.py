"""The v0.1 functions, which keep their own definitions. `judgebias.core` is their public home."""
