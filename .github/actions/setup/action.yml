name: Set up
description: Python and nox.
inputs:
  python:
    description: The version of Python.
    default: "3.13"
runs:
  using: composite
  steps:
    - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: ${{ inputs.python }}
    - run: python -m pip install nox==2026.10.20
      shell: bash
