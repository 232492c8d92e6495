"""The experiments of the three papers that Facegate is built on."""
