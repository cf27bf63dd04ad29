"""Building a target into a zip, with its manifest, README and SBOM."""
