"""The zip that a target gives: its manifest, README, SBOM and checks."""
